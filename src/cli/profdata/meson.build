cli_sources += files('merge.c', 'order.c', 'overlap.c', 'show.c')
