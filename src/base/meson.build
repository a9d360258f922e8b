sources += files(
  'buffer.c',
  'diag.c',
  'map.c',
  'memory.c',
  'secrets.c',
  'spelling.c',
  'table.c',
  'text.c',
  'units.c',
)
subdir('io')
subdir('system')
