# The plugins load only into the clang that shares their libLLVM. Without LLVM 22 they are not
# built, and what needs them is refused.
llvm_config = find_program('llvm-config-22', 'llvm-config', version: ['>=22', '<23'], required: false)
llvm_folder = '/usr/lib/llvm-22/bin'
has_llvm = false
if llvm_config.found()
  llvm_headers = run_command(llvm_config, '--includedir', check: true).stdout().strip()
  has_llvm = import('fs').exists(llvm_headers / 'llvm-c' / 'Core.h')
  llvm_folder = run_command(llvm_config, '--bindir', check: true).stdout().strip()
endif
configure_file(output: 'llvm_folder.h', configuration: {'LLVM_FOLDER': '"@0@"'.format(llvm_folder)})

sources += files(
  'cc.c',
  'plugin.c',
)

# What steps add to the plugin and to its planner, from their own plugin/ folders.
pass_sources = []
planner_sources = []
