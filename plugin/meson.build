if not has_llvm
  subdir_done()
endif

llvm = declare_dependency(
  compile_args: ['-isystem', llvm_headers],
  link_args: run_command(llvm_config, '--link-shared', '--ldflags', '--libs', check: true).stdout().split(),
)

passes = static_library(
  'passes',
  'cold.c',
  'ir.c',
  'memops.c',
  'outline.c',
  'plugin.c',
  'shim.cpp',
  'survey.c',
  pass_sources,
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
  'plan/main.c',
  'plan/weigh.c',
  planner_sources,
  link_with: passes,
  dependencies: [core, llvm],
  install: true,
  install_dir: home / 'plugin',
)

subdir('repo')
