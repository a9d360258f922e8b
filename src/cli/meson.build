cli_sources = files(
  'args.c',
  'commands.c',
  'help.c',
  'main.c',
  'project_file.c',
  'protect.c',
)
subdir('profdata')
subdir('commands')
