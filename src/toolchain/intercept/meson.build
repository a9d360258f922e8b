sources += files('handover.c', 'intercept.c', 'journal.c')
