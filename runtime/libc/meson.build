# The build folder and an installed temper have these as sources too: projects include the headers,
# and a kit compiles the rest for itself.
libc_sources = ['casts.c', 'digits.c', 'format.c', 'multibyte.c', 'numbers.c', 'printf.c', 'start.c', 'streams.c']
libc_headers = ['copy.h', 'digits.h', 'format.h', 'helpers.h', 'wrap.h']
foreach file : libc_sources + libc_headers
  import('fs').copyfile(file, install: true, install_dir: home / 'runtime/libc')
endforeach
subdir('include')

if host_machine.cpu_family() == 'x86_64' and cc.get_define('__GLIBC_MINOR__', prefix: '#include <features.h>').version_compare('>=34')
  # They are linked into other projects, so they take none of this build's options.
  libc_options = ['b_lto=false', 'b_pgo=off', 'b_coverage=false', 'optimization=2', 'debug=false']
  libc_flags = ['-fcf-protection', '-fstack-protector-strong', '-fno-lto', '-fplt']
  foreach name, defines : {'fast': [], 'counting': ['-D__TEMPER_LIBC_COUNT']}
    static_library(
      name,
      libc_sources,
      name_prefix: '',
      c_args: libc_flags + defines,
      override_options: libc_options,
      pic: true,
      install: true,
      install_dir: home / 'runtime/libc',
    )
  endforeach
  custom_target(
    input: 'count/count.c',
    output: 'count.o',
    depfile: 'count.d',
    command: [
      cc.cmd_array(),
      ['-O2', '-fPIC', libc_flags],
      ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
    build_by_default: true,
    install: true,
    install_dir: home / 'runtime/libc',
  )
endif
