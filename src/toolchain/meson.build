sources += files(
  'archive.c',
  'census.c',
  'cmdline.c',
  'compiler.c',
  'dialect.c',
  'fields.c',
  'gcov.c',
  'handover.c',
  'hook.c',
  'intercept.c',
  'journal.c',
  'launcher.c',
  'object.c',
  'parsed.c',
  'repository.c',
  'rewrite.c',
  'runtime.c',
  'stage.c',
  'stand_in.c',
)
hook_sources += files('gcda.c')
subdir('launch')
subdir('meaning')
subdir('plugin')
