/* Paths, and where temper's own files are. Results live until exit. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

char *path_join(const char *folder, const char *name);
/* The part after the last slash, inside `path`. */
const char *path_name(const char *path);
/* The part before the last slash: "." if there is none. */
char *path_folder(const char *path);
/* `path` with the current folder before it, unless it is absolute. It need not exist. */
const char *path_absolute(const char *path);
/* `path` with every link resolved, or NULL with the failure recorded. */
const char *path_real(const char *path);
/* What follows `folder` and its slash in `path` ("" for the folder itself), or NULL if outside. */
const char *path_inside(const char *path, const char *folder);
/* The first place in a command or a makefile, at `from` or after, where a path starts with the
 * absolute `folder`; NULL if there is none. "-I/src/lib" names "/src", but "../src", "/usr/src",
 * "$(top)/src" and "/src2" do not. */
const char *path_find_in_text(const char *text, const char *from, const char *folder);
bool path_exists(const char *path);
bool path_is_file(const char *path); /* a regular one */
bool path_is_folder(const char *path);
/* Whether `path` leads to the file that has this status. */
bool path_is_this(const char *path, const struct stat *file);
/* Whether both lead to one regular file. */
bool path_same_file(const char *a, const char *b);

/* The program that a shell would run for `name`, or NULL. Passes over links to temper and to
 * its launcher. */
const char *path_find_program(const char *name);

#define LAUNCHER_PROGRAM "launcher" /* a path_resource() */

/* The running temper binary. */
const char *path_self(void);
/* A file that ships with temper, by its path in the build folder: "runtime/runtime.o". An
 * installed temper keeps the same layout beside its binary. */
const char *path_resource(const char *name);
