import('fs').copyfile('stdio.h', install: true, install_dir: home / 'runtime/libc/include/bits')
