sources += files('interface.c', 'linked.c')
hook_sources += files('mend.c')
