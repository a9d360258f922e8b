sources += files(
  'behaviour.c',
  'binary.c',
  'compiler_name.c',
  'interface.c',
  'linked.c',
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
hook_sources += files('mend.c')
