subdir('rpm')
