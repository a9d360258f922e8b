# libshapes needs libmix, so libtool links it again when it is installed.
lib_LTLIBRARIES = libmix.la libshapes.la
libmix_la_SOURCES = mix.c
libshapes_la_SOURCES = walk.c
libshapes_la_LIBADD = libmix.la
bin_PROGRAMS = app
app_SOURCES = main.c
app_LDADD = libshapes.la libmix.la
