/* Small helpers for talking to rpm's and dpkg's tools. Text lives until exit. */
#pragma once

#include "base/text.h"

/* What a command prints, without the last newline; NULL if it fails. */
const char *tool_answer(const char *const *command);
/* Runs a build tool on temper's own streams, and ends whatever it leaves running. Fails only if it
 * cannot be started. */
bool tool_run(const char *const *command, const char *const *env, int *status);
/* When temper is killed, only its own child is signalled. This command makes that child a second
 * temper, which calls tool_run() and so ends the rest. */
const char *const *tool_guarded(const char *const *command);
/* As folder_claim(), until exit. Tools inherit the lock, so that if temper is killed, the next run
 * cannot start beside a build that is still ending. */
bool tool_folder_claim(const char *path);

/* Adds an option that defines an rpm macro as plain text. */
void rpm_define(struct strings *command, const char *name, const char *value);
/* A command that unpacks a binary or source rpm, or a deb, into a folder that exists. */
struct strings unpack_command(const char *package, const char *folder);

/* "VARIABLE=FIRST:...": a search path with `first` before the user's own. */
const char *search_path(const char *variable, const char *first);
