# Each C file in unit/ is a cmocka program of its own. scripts/test builds and runs them.
cmocka = dependency('cmocka', required: false)
unit_tests = []
if cmocka.found()
  foreach source : run_command('find', meson.current_source_dir() / 'unit', '-name', '*.c', '-printf', '%f\n', check: true).stdout().split()
    unit_tests += executable(
      'unit-' + source.split('.')[0],
      'unit' / source,
      dependencies: [core, cmocka],
      build_by_default: false,
    )
  endforeach
endif
alias_target('unit-tests', temper, unit_tests)
