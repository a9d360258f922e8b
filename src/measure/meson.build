sources += files(
  'commands.c',
  'comparison.c',
  'json.c',
  'processor.c',
  'results.c',
  'score.c',
  'server.c',
  'sides.c',
  'stats.c',
  'timer.c',
)
