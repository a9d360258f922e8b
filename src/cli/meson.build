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
  'init.c',
  'main.c',
  'optimize.c',
  'project_file.c',
  'repo.c',
  'sample.c',
)
subdir('profdata')
