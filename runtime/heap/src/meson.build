# A copy of the sources, for the kits of `temper export`.
foreach name : heap_core + ['heap.h', 'new.c', 'huge.c', 'no_slabs.c', 'statistics.c', 'text.c']
  import('fs').copyfile('..' / name, install: true, install_dir: home / 'runtime' / 'heap' / 'src')
endforeach
