/* What `temper compare` prints and exports. The comparisons of one call share their old side. */
#pragma once

#include "measure/comparison.h"

#include <stdio.h>

void comparisons_print(const struct comparison *comparisons, size_t count, FILE *stream);
/* Writes hyperfine's format, with the ratios under the extra key "temper". */
bool comparisons_export(const struct comparison *comparisons, size_t count, const char *path);
