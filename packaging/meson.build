subdir('manual')
subdir('rpm')

install_subdir('../docs', install_dir: get_option('datadir') / 'doc' / 'temper', strip_directory: true)
