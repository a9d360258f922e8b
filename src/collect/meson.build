sources += files('collect.c', 'family.c', 'gathered.c', 'spool.c', 'throttle.c', 'writers.c')
sources += files('../../runtime/gcda.c')
