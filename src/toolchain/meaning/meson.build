sources += files('builtins.c', 'habits.c', 'initialisers.c', 'interposition.c', 'meaning.c', 'options.c', 'scan.c', 'unique.c')
