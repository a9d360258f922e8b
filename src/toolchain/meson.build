sources += files(
  'archive.c',
  'census.c',
  'cmdline.c',
  'compiler.c',
  'dialect.c',
  'fields.c',
  'gcov.c',
  'gcov_notes.c',
  'handover.c',
  'hook.c',
  'intercept.c',
  'journal.c',
  'launcher.c',
  'object.c',
  'parsed.c',
  'receipt.c',
  'repository.c',
  'rewrite.c',
  'runtime.c',
  'stage.c',
  'stage_profile.c',
  'stand_in.c',
)
hook_sources += files('gcda.c', 'short_names.c')
subdir('launch')
subdir('meaning')
subdir('plugin')
