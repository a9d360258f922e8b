sources += files(
  'builder.c',
  'debuild.c',
  'job.c',
  'rpmbuild.c',
  'source.c',
  'subpackage.c',
  'tools.c',
)
