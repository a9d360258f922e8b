sources += files('collect.c')
sources += files('../toolchain/runtime.c')
