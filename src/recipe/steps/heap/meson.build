sources += files('heap.c', 'huge_pages.c')
