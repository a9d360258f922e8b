sources += files('apart.c', 'compile.c', 'constructors.c', 'foreign.c', 'inputs.c', 'launch.c', 'link.c', 'linkers.c', 'resolvers.c', 'shelf.c', 'twins.c')
