sources += files('apart.c', 'compile.c', 'inputs.c', 'launch.c', 'link.c', 'linkers.c', 'twins.c')
