sources += files(
  'convert.c',
  'flags.c',
  'function.c',
  'heat.c',
  'match.c',
  'names.c',
  'step.c',
  'summary.c',
  'transform.c',
)
subdir('commands')
subdir('format')
subdir('infer')
subdir('record')
