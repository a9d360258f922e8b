sources += files('groups.c', 'step.c')
hook_sources += files('hook.c')
pass_sources += files('plugin/export.c', 'plugin/import.c')
planner_sources += files('plugin/choose.c')
