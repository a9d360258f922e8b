sources += files(
  'behaviour.c',
  'binary.c',
  'compiler_name.c',
  'measure.c',
  'model.c',
  'moment.c',
  'reader.c',
  'row.c',
  'shapes.c',
  'store.c',
  'text.c',
  'watch.c',
)
