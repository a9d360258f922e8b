sources += files('clones.c', 'fold.c', 'plan.c', 'step.c')
pass_sources += files('plugin/arguments.c', 'plugin/callsites.c')
planner_sources += files('plugin/choose.c')
