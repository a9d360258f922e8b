foreach file : ['blocks.h', 'compare.h', 'ctype.h', 'iostream.h', 'math.h', 'path.h', 'room.h', 'rows.h', 'search.h', 'stdio.h', 'string.h', 'wchar.h']
  import('fs').copyfile(file, install: true, install_dir: home / 'runtime/libc/include/temper')
endforeach
