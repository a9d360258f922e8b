sources += files('collect.c', 'spool.c', 'throttle.c', '../toolchain/runtime.c')
