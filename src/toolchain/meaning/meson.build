sources += files('builtins.c', 'habits.c', 'initialisers.c', 'interposition.c', 'meaning.c', 'options.c', 'preprocessed.c', 'scan.c', 'unique.c')
