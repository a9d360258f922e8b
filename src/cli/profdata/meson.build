cli_sources += files('common.c', 'inputs.c', 'merge.c', 'order.c', 'overlap.c', 'show.c')
