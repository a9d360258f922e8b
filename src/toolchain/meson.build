sources += files(
  'bolt.c',
  'census.c',
  'cmdline.c',
  'compiler.c',
  'fields.c',
  'gcov.c',
  'handover.c',
  'intercept.c',
  'journal.c',
  'launcher.c',
  'rewrite.c',
  'stage.c',
)
subdir('plugin')
