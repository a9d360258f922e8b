sources += files('heap.c', 'packages.c', 'process.c', 'threads.c')
