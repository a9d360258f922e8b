sources += files(
  'inspect.c',
  'progress.c',
)
