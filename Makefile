# The short way in. Meson describes the build; scripts/ holds the rest.
export PREFIX ?= /usr/local

.PHONY: all demo test lint bench install clean

all:
	@scripts/build release

demo: all
	@bench/demo

test:
	@scripts/test

lint:
	@scripts/lint

bench: all
	@bench/run

install: all
	meson configure build --prefix "$$(realpath -ms -- "$$PREFIX")"
	meson install -C build --quiet

clean:
	rm -rf build
