sources += files('choice.c', 'memops.c', 'rows.c', 'step.c')
hook_sources += files('hooks.c')
