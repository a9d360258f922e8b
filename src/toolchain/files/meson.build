sources += files('archive.c', 'fields.c', 'object.c')
