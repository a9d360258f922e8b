project('shapes', 'c', default_options: ['buildtype=release', 'werror=true'])
shapes = shared_library('shapes', 'walk.c', 'mix.c', install: true)
executable('app', 'main.c', link_with: shapes, install: true)
