/* Which recipes a search builds depends on its timings, so a second one would go another way. If
 * only the benchmarks, their metrics or the check have changed, it races the same builds instead.
 */
#pragma once

#include "optimize/search/agenda.h"

typedef VEC(struct recipe) recipe_list;

/* In the order in which they were built. The caller frees both. */
struct earlier_search {
    recipe_list plain, variants;
};

/* Empty, unless the last search had the same options and tried all of this agenda. */
struct earlier_search search_recall(struct lab *lab, const struct agenda *agenda);
bool search_remember(struct lab *lab, const struct agenda *agenda, const candidate_list *plain);
