sources += files('collect.c', 'family.c', 'spool.c', 'throttle.c', 'writers.c')
