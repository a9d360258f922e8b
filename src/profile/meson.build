sources += files(
  'md5_lanes.c',
  'merge.c',
  'name_set.c',
  'names.c',
  'profile.c',
  'read.c',
  'rename.c',
  'sites.c',
  'sort.c',
  'summary.c',
  'traces.c',
  'twister.c',
  'vector.c',
  'verdict.c',
)
subdir('commands')
subdir('format')
