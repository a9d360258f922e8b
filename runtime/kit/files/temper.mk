# Builds with this kit. Add a line to a makefile or to debian/rules,
#     include KIT/temper.mk
# or name it after the makefile: make -f Makefile -f KIT/temper.mk
export PATH := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))/bin:$(PATH)
