/* clang's profile names a static function after its file as the command spelled it: "lib/a.c;f". A
 * package is often built in another folder than the training was, and says "../../src/lib/a.c".
 * Such a compile gets a second profile, in which the name is "a.c;f", and is told to look for that.
 *
 * A source that is spelled as it was keeps the first profile. Only whole names tell every two files
 * apart, and only by them can ThinLTO fetch a static function that is called through a pointer. */
#pragma once

#include "toolchain/hook.h"

/* Its value is a folder with these two files; recipe/short_profile.h writes them. */
extern const struct hook short_names_hook;
#define SHORT_PROFILE "short.profdata"
#define SHORT_SOURCES "trained-sources.txt" /* as the first profile spells them, one a line */

/* Among a stage's options for LLVM, once the hook has chosen the second profile. */
#define SHORT_NAMES_OPTION "-static-func-full-module-prefix=false"
