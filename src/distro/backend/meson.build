sources += files(
  'backend.c',
  'bolt.c',
  'copr.c',
  'copr_client.c',
  'local.c',
  'merge_package.c',
  'root.c',
)
