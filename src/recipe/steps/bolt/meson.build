sources += files('profiles.c', 'step.c', 'takeover.c', 'tools.c')
hook_sources += files('rewrite.c')
