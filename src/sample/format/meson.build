sources += files(
  'binary_read.c',
  'binary_write.c',
  'gcov.c',
  'read.c',
  'reader.c',
  'text_read.c',
  'text_write.c',
  'write.c',
  'writer.c',
)
