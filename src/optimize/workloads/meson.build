sources += files('breakdown.c', 'gate.c', 'observe.c', 'origin.c', 'rounds.c', 'run.c', 'study.c')
