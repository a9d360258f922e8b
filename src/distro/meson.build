sources += files('pipeline.c', 'plan.c', 'summary.c', 'timing.c')
subdir('backend')
subdir('package')
