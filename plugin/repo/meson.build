# -fno-access-control: storing a function exactly takes fields that LLVM has no getters for. The
# plugin runs only in the release of LLVM that it was built for.
repo_codecs = static_library(
  'repo-codecs',
  'unit.cpp',
  dependencies: [core, llvm],
  cpp_args: ['-g0', '-DNDEBUG', '-fno-exceptions', '-fno-access-control'],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
shared_library(
  'temper-repo',
  'huge_heap.c',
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
