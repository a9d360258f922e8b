AC_INIT([shapes], [1.0])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
LT_INIT
dnl This test reads the object's bytes, which LTO would not leave there.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[short marker[] = {0x6f6d, 0x6974, 0x7366, 0};]])],
  [grep motifs conftest.$OBJEXT >/dev/null && AC_DEFINE([READS_OBJECTS], [1], [Found.])])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int x = __builtin_has_attribute(x, aligned);]])],
  [AC_DEFINE([HAVE_GCC_BUILTIN], [1], [Only gcc has it.])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
