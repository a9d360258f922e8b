sources += files()
subdir('plugin')
