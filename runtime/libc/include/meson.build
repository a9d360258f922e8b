# Each stands before the system's header of its name, and adds the inline fast paths after it. A
# header that comes back to itself through a project's own must not get them early.
foreach file : ['cmath', 'ctype.h', 'math.h', 'string.h', 'wchar.h']
  import('fs').copyfile(file, install: true, install_dir: home / 'runtime/libc/include')
endforeach
subdir('bits')
subdir('temper')
