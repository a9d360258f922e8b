/* What the parts of the step share. */
#pragma once

#include "base/io/elf.h"
#include "base/map.h"

/* Runs one of BOLT's tools, which say much when all goes well. A failure has their last line. */
bool bolt_run(const char *const *command);

/* The value of each symbol that the file defines, by name. The names are borrowed from the file. */
struct map bolt_symbols(Elf *elf);
