/* A source as the typed compiler's preprocessor leaves it. */
#pragma once

#include "toolchain/cmdline.h"

/* Of the command's one source or header. NULL if that fails; the compile will say why. */
const char *preprocessed_text(const char *compiler, const struct cmdline *cmdline);

/* A name for the text, which may be NULL. NULL if the text does not tell all that is read. */
const char *preprocessed_digest(const char *text);
