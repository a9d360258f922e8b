sources += files('stats.c', 'timer.c')
