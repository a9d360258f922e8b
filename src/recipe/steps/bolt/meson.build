sources += files('profiles.c', 'step.c', 'takeover.c')
hook_sources += files('rewrite.c')
