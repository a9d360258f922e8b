/* The parts of the text format that `show` prints too. */
#pragma once

#include "base/io/printer.h"
#include "profile/profile.h"

#define TEXT_UNKNOWN_SYMBOL "** External Symbol **"

/* `symbols` names the targets. With `ranked` false the values keep their order, and none is cut. */
void text_print_record(struct printer *out, const struct record *record,
                       const struct table *symbols, bool ranked);
