sources += files('habits.c', 'interposition.c', 'meaning.c', 'options.c', 'scan.c', 'unique.c')
