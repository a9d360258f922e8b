foreach file : ['basic_string.tcc', 'char_traits.h', 'istream.tcc', 'ostream.tcc', 'ostream_insert.h', 'stdio.h']
  import('fs').copyfile(file, install: true, install_dir: home / 'runtime/libc/include/bits')
endforeach
