sources += files(
  'events.c',
  'perf_data.c',
  'recorder.c',
  'recording.c',
  'spaces.c',
  'tally.c',
  'tracker.c',
)
