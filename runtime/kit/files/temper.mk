# Builds with this kit. Add a line to a makefile or to debian/rules,
#     include KIT/temper.mk
# or name it after the makefile: make -f Makefile -f KIT/temper.mk

# This file's path ends make's list of makefiles, and may itself have spaces.
temper_kit := $(shell path='$(subst ','\'',$(MAKEFILE_LIST))'; \
	while [ ! -f "$$path" ] && rest=$$(expr "x$$path" : 'x[^ ]* \(.*\)'); do path=$$rest; done; \
	realpath -- "$$(dirname -- "$$path")")
export PATH := $(temper_kit)/bin:$(PATH)
