custom_target(
  output: 'common',
  depfile: 'common.d',
  command: [find_program('gather'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@'],
  build_by_default: true,
  install: true,
  install_dir: home / 'runtime/kit',
)
