/* Which functions get their fast path. A recipe keeps that in libc.txt:
 *
 *     temper-libc 1
 *     fast strcmp
 *     fast fmod
 */
#pragma once

#include "base/text.h"

/* Chooses from the counts that the training left in the file `counts`, and from what the programs
 * and libraries below `root` do. The file's comments give the reasons. */
bool libc_choice_write(const char *materials, const char *counts, const char *root);

/* Appends the names, each of which has a row. */
bool libc_choice_read(const char *materials, struct strings *names);
