project(
  'temper',
  'c',
  'cpp',
  version: '0.2.0',
  license: 'Apache-2.0 WITH LLVM-exception',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11',
    'cpp_std=c++17',
    'buildtype=debugoptimized',
    'warning_level=2',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', language: ['c', 'cpp'])
add_project_arguments('-Wshadow', '-Wmissing-prototypes', '-Wvla', '-Wno-format-truncation', language: 'c')
# The build folder has copies of some headers of runtime/, which may not be up to date yet.
source_root = run_command('realpath', '--relative-to', meson.project_build_root(), meson.project_source_root(), check: true)
add_project_arguments('-iquote' + source_root.stdout().strip(), language: 'c')
includes = include_directories('src', '.')
configure_file(
  output: 'version.h',
  configuration: {'TEMPER_VERSION': '"@0@"'.format(meson.project_version())},
)

# The binary and all that it finds with path_resource() install below this folder, in the layout of
# the build folder. bin/temper is a relative link, so an installed tree can be moved.
home = 'lib' / 'temper'

libraries = [
  dependency('threads'),
  dependency('jansson'),
  dependency('libdeflate'),
  dependency('libdw'),
  dependency('libelf'),
  dependency('libmd'),
  dependency('libxxhash'),
  dependency('libzstd'),
  cc.find_library('iberty', static: true),
  cc.find_library('Zydis'),
  cc.find_library('m'),
]

# From the bottom up: a folder includes only those before it. scripts/check-layers reads this list.
layers = ['base', 'profile', 'sample', 'repo', 'toolchain', 'same', 'recipe', 'collect', 'engine', 'kit', 'measure', 'report', 'distro', 'optimize', 'cli']
sources = []
hook_sources = [] # Nothing in the launcher calls these by name; see src/toolchain/hook.h.
foreach layer : layers
  subdir('src' / layer)
endforeach

# Position-independent and hidden, because the plugins link it too.
core_library = static_library(
  'temper',
  sources + hook_sources,
  include_directories: includes,
  dependencies: libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core = declare_dependency(link_with: core_library, include_directories: includes, dependencies: libraries)

temper = executable('temper', cli_sources, dependencies: core, install: true, install_dir: home)
executable(
  'launcher',
  'src/cli/launcher.c',
  objects: core_library.extract_objects(hook_sources),
  dependencies: core,
  install: true,
  install_dir: home,
)
executable('runner', 'src/cli/runner.c', dependencies: core, install: true, install_dir: home)
install_symlink('temper', pointing_to: '..' / home / 'temper', install_dir: 'bin')

# These run inside other programs, so a sanitized temper uses the release build's.
if get_option('b_sanitize') == 'none'
  subdir('runtime')
  subdir('runtime/heap')
  subdir('runtime/libc')
  subdir('runtime/kit')
  subdir('plugin')
  subdir('packaging')
endif
subdir('tests')
