if not has_llvm
  subdir_done()
endif

llvm = declare_dependency(
  compile_args: ['-isystem', llvm_headers],
  link_args: run_command(llvm_config, '--link-shared', '--ldflags', '--libs', check: true).stdout().split(),
)

passes = static_library(
  'passes',
  'arguments.c',
  'callsites.c',
  'cold.c',
  'export.c',
  'import.c',
  'ir.c',
  'memops.c',
  'outline.c',
  'plugin.c',
  'shim.cpp',
  'survey.c',
  dependencies: [core, llvm],
  cpp_args: ['-g0', '-fno-exceptions'],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
shared_module(
  'temper',
  name_prefix: '',
  link_whole: passes,
  dependencies: [core, llvm],
  install: true,
  install_dir: home / 'plugin',
)
executable(
  'planner',
  'plan/graph.c',
  'plan/groups.c',
  'plan/main.c',
  'plan/sites.c',
  'plan/weigh.c',
  link_with: passes,
  dependencies: [core, llvm],
  install: true,
  install_dir: home / 'plugin',
)

subdir('repo')
