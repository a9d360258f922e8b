# These are linked into other projects, so they take none of this build's flags. They carry the
# marks of control-flow protection, which a program keeps only if all of its objects have them.
heap_core = ['family.c', 'cache.c', 'arena.c', 'pool.c', 'large.c', 'recent.c', 'growth.c', 'start.c']
heap_compile = [
  cc.cmd_array(),
  ['-std=c11', '-O2', '-Wall', '-Wextra', '-fPIC', '-fno-plt', '-fasynchronous-unwind-tables'],
  cc.get_supported_arguments('-fcf-protection'),
]
heap_object = ['-r', '-nostdlib']
heap_parts = {
  'core.o': [heap_core, heap_object],
  'new.o': ['new.c', heap_object],
  'huge.o': ['huge.c', heap_object],
  'no_slabs.o': ['no_slabs.c', heap_object],
  'statistics.o': ['statistics.c', heap_object],
  'text.o': ['text.c', heap_object],
  'preload.so': [heap_core, ['-shared', '-DHEAP_AS_LIBRARY']],
}
foreach output, part : heap_parts
  custom_target(
    'heap-' + output,
    input: part[0],
    depend_files: 'heap.h',
    output: output,
    command: [heap_compile, part[1], '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default: true,
    install: true,
    install_dir: home / 'runtime' / 'heap',
  )
endforeach
subdir('src')
