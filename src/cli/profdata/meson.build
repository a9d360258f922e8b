cli_sources += files('../protect.c', 'common.c', 'inputs.c', 'merge.c', 'order.c', 'overlap.c', 'show.c')
