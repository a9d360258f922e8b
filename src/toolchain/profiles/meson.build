sources += files('census.c', 'gcov.c', 'gcov_loops.c', 'gcov_notes.c', 'stage_profile.c')
hook_sources += files('gcda.c', 'short_names.c')
