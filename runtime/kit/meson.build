custom_target(
  output: 'common',
  depfile: 'common.d',
  command: [find_program('gather'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@', cc.cmd_array()],
  build_by_default: true,
  install: true,
  install_dir: home / 'runtime/kit',
)
