sources += files(
  'elf.c',
  'file.c',
  'folder.c',
  'input.c',
  'lines.c',
  'path.c',
  'printer.c',
  'settings.c',
  'zlib.c',
)
