sources += files('commands.c', 'comparison.c', 'json.c', 'results.c', 'sides.c', 'stats.c', 'timer.c')
