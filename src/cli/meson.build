cli_sources = files(
  'args.c',
  'build.c',
  'cc.c',
  'collect.c',
  'commands.c',
  'compare.c',
  'distro.c',
  'doctor.c',
  'help.c',
  'main.c',
  'optimize.c',
  'repo.c',
  'sample.c',
)
subdir('profdata')
