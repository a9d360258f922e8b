sources += files(
  'counters.c',
  'entry.c',
  'generation.c',
  'key.c',
  'layout.c',
  'store.c',
  'upkeep.c',
)
