sources += files(
  '../base/input.c',
  '../base/printer.c',
  '../base/zlib.c',
  'names.c',
)
