sources += files(
  'bolt.c',
  'census.c',
  'cmdline.c',
  'compiler.c',
  'elf_file.c',
  'fields.c',
  'gcov.c',
  'handover.c',
  'intercept.c',
  'journal.c',
  'launcher.c',
  'repository.c',
  'rewrite.c',
  'stage.c',
)
subdir('plugin')
