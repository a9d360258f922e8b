# LLVM's headers take far longer to compile than the plugin does, so they are read once.
# -fno-access-control: storing a function exactly takes fields that LLVM has no getters for. The
# plugin runs only in the release of LLVM that it was built for.
repo_codecs = static_library(
  'repo-codecs',
  'body_reader.cpp',
  'body_writer.cpp',
  'codegen.cpp',
  'machine_reader.cpp',
  'machine_writer.cpp',
  'memo.cpp',
  'optimiser.cpp',
  'plugin.cpp',
  'reader.cpp',
  'writer.cpp',
  dependencies: [core, llvm],
  cpp_args: ['-g0', '-DNDEBUG', '-fno-exceptions', '-fno-access-control'],
  override_options: ['unity=on', 'unity_size=100'],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
shared_library(
  'temper-repo',
  'options.c',
  'session.c',
  name_prefix: '',
  link_whole: repo_codecs,
  link_args: '-Wl,--build-id',
  dependencies: [core, llvm],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: home / 'plugin' / 'repo',
)
