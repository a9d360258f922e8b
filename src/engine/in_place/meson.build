sources += files('built.c', 'in_place.c', 'instrumented.c', 'stages.c')
