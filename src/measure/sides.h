/* The sides of a comparison, from the words that name them. The old side comes first. */
#pragma once

#include "base/text.h"
#include "measure/results.h"

typedef VEC(struct results) side_list;

/* Whether a word stands for a file of results rather than for a command. */
bool names_results(const char *word);

/* Reads one side from each file. If the word "vs" is among them, it separates the sides, and each
 * pools the runs of its files. A file on its own must hold a command for each side. */
bool sides_read(const struct strings *paths, side_list *sides);
