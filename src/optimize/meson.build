sources += files(
  'detect.c',
  'explain.c',
  'optimize.c',
  'result.c',
  'session.c',
  'work.c',
  'search/again.c',
  'search/agenda.c',
  'search/climb.c',
  'search/lab.c',
  'search/race.c',
  'search/saving.c',
  'search/search.c',
  'search/speed.c',
  'search/trial.c',
)
subdir('workloads')
