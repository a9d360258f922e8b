sources += files(
  'merge.c',
  'overlap.c',
  'show.c',
  'supplement.c',
  'view.c',
)
