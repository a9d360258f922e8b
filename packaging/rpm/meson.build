foreach name : [
  'files.list',
  'macros.temper',
  'macros.temper-4.18',
  'macros.temper-4.20',
  'temper-rpm-macros.spec',
  'temper.specpart',
]
  import('fs').copyfile(name, install: true, install_dir: home / 'packaging' / 'rpm')
endforeach
