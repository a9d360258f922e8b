sources += files('gather.c', 'training.c', 'weights.c')
