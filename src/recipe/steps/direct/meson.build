sources += files('step.c')
hook_sources += files('hook.c')
planner_sources += files('plugin/choose.c', 'plugin/gate.c', 'plugin/library.c', 'plugin/rewrite.c')
