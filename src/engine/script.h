/* Tells the part of a build command that only configures from the rest. */
#pragma once

/* Running `configure` and then `rest`, each in a shell of its own, does what the whole does. */
struct script {
    const char *configure; /* NULL if the command has no such start */
    const char *rest;
};

/* Knows only plain commands that are joined by "&&", as in "mkdir b && cd b && cmake .. && make".
 */
struct script script_split(const char *command);
