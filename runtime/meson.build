# These objects are linked into other projects, so they take none of this build's flags, such as
# -flto. Without a PLT, a signal handler never enters the dynamic loader.
runtime_flags = ['-std=c11', '-D_GNU_SOURCE', '-O2', '-Wall', '-Wextra', '-fPIC', '-fno-plt', '-fvisibility=hidden']
counters = {
  'clang': ['clang.c'],
  'gcc': ['gcc.c', 'gcda.c'],
  'bolt': ['bolt.c'],
}
foreach kind, writer : counters
  foreach hooks, defines : {'interposing': ['-DINTERPOSE'], 'wrapping': []}
    custom_target(
      input: ['files.c', 'hooks.c', 'module.c', 'signals.c', 'watcher.c', writer],
      depend_files: ['gcda.h', 'llvm.h', 'names.h', 'runtime.h'],
      output: '@0@-@1@.o'.format(kind, hooks),
      command: [
        cc.cmd_array(),
        runtime_flags,
        ['-r', '-nostdlib', defines, '@INPUT@', '-o', '@OUTPUT@'],
        # BOLT numbers static functions of one name, so the runtime's must not count.
        kind == 'bolt' ? ['-Wl,--discard-all'] : [],
      ],
      build_by_default: true,
      install: true,
      install_dir: home / 'runtime',
    )
  endforeach
endforeach
custom_target(
  input: 'early_tls.c',
  output: 'early-tls.o',
  command: [cc.cmd_array(), runtime_flags, '-c', '@INPUT@', '-o', '@OUTPUT@'],
  build_by_default: true,
  install: true,
  install_dir: home / 'runtime',
)
