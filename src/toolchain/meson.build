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
  'parsed.c',
  'repository.c',
  'rewrite.c',
  'runtime.c',
  'stage.c',
)
subdir('plugin')
