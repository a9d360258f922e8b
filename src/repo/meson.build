sources += files(
  'counters.c',
  'entry.c',
  'generation.c',
  'key.c',
  'layout.c',
  'lmdb.c',
  'pack.c',
  'store.c',
  'store_file.c',
  'upkeep.c',
)
