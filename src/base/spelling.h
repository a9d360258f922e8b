/* Guessing what a mistyped word was meant to be. */
#pragma once

/* The word of a NULL-ended list that is a slip or two away from `typed`, or that `typed` starts;
 * NULL if there is none. */
const char *spelling_closest(const char *typed, const char *const *words);
