# These objects are linked into other projects, so they take none of this build's flags, such as
# -flto. Without a PLT, a signal handler never enters the dynamic loader.
foreach name, defines : {'interposing': ['-DINTERPOSE'], 'wrapping': []}
  custom_target(
    name,
    input: ['hooks.c', 'module.c', 'output.c', 'signals.c'],
    depend_files: ['llvm.h', 'runtime.h'],
    output: name + '.o',
    command: [
      cc.cmd_array(),
      ['-std=c11', '-D_GNU_SOURCE', '-O2', '-Wall', '-Wextra', '-fPIC', '-fno-plt'],
      ['-fvisibility=hidden', '-r', '-nostdlib', defines, '@INPUT@', '-o', '@OUTPUT@'],
    ],
    build_by_default: true,
    install: true,
    install_dir: home / 'runtime',
  )
endforeach
