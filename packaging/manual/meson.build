# The generator is temper with another main().
command_sources = []
foreach source : cli_sources
  if import('fs').name(source) != 'main.c'
    command_sources += source
  endif
endforeach
manual = executable(
  'manual',
  files('completion.c', 'main.c', 'man.c'),
  objects: temper.extract_objects(command_sources),
  dependencies: core,
)

foreach kind, path : {
  'man': get_option('mandir') / 'man1' / 'temper.1',
  'bash': get_option('datadir') / 'bash-completion' / 'completions' / 'temper',
  'zsh': get_option('datadir') / 'zsh' / 'site-functions' / '_temper',
}
  custom_target(
    kind,
    output: import('fs').name(path),
    command: [manual, kind],
    capture: true,
    install: true,
    install_dir: import('fs').parent(path),
  )
endforeach
