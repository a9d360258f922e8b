sources += files(
  'cmdline.c',
  'compiler.c',
)
subdir('plugin')
