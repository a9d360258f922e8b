cli_sources += files(
  'build.c',
  'cc.c',
  'collect.c',
  'compare.c',
  'distro.c',
  'doctor.c',
  'export.c',
  'init.c',
  'optimize.c',
  'repo.c',
  'sample.c',
)
