sources += files('step.c')
hook_sources += files('rewrite.c')
