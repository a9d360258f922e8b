sources += files('export.c', 'left_out.c', 'package.c', 'profiles.c')
