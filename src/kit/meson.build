sources += files('export.c', 'left_out.c', 'profiles.c')
