# The plugins load only into the clang that shares their libLLVM.
llvm_config = find_program('llvm-config-22', 'llvm-config', version: ['>=22', '<23'])
configure_file(
  output: 'llvm_folder.h',
  configuration: {'LLVM_FOLDER': '"@0@"'.format(run_command(llvm_config, '--bindir', check: true).stdout().strip())},
)

sources += files(
  '../../profile/callsite_fold.c',
  '../../profile/callsite_plan.c',
  '../../profile/callsites.c',
  '../../profile/groups.c',
  '../../recipe/steps/callsite.c',
  '../../recipe/steps/cold.c',
  '../../recipe/steps/lipo.c',
  '../../sample/heat.c',
  'cc.c',
  'lipo.c',
  'plugin.c',
)
