sources += files(
  'bazel.c',
  'isolation.c',
  'listing.c',
  'mounts.c',
  'project.c',
  'result.c',
  'slot.c',
  'trace.c',
  'workspace.c',
)
