sources += files('json.c', 'stats.c', 'timer.c')
