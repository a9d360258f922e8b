sources += files('memops.c')
