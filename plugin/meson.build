subdir('repo')
