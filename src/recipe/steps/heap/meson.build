sources += files('obstacles.c', 'outcomes.c', 'steps.c')
hook_sources += files('link.c')
