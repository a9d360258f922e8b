sources += files(
  'candidate.c',
  'optimize.c',
  'result.c',
  'search.c',
  'session.c',
  'stages.c',
  'timing.c',
  'training.c',
  'tree.c',
  'workspace.c',
)
