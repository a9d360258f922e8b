sources += files(
  'candidate.c',
  'inspect.c',
  'optimize.c',
  'progress.c',
  'result.c',
  'search.c',
  'session.c',
  'stages.c',
  'timing.c',
  'training.c',
  'tree.c',
  'workspace.c',
)
