subdir('behaviour')
subdir('interface')
