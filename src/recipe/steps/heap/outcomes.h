/* What became of each link under the steps heap and huge-pages. The launcher's hooks record it in
 * the build's scratch folder. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

struct heap_outcome {
    const char *name;     /* of the linked file, without its folder */
    bool library;         /* a shared one, which never gets anything */
    const char *reason;   /* why it got less than was asked for; "" if it got all */
    struct strings words; /* that were added to its link; objects are in runtime/heap */
};

typedef VEC(struct heap_outcome) heap_outcome_list;

bool heap_outcome_record(const char *scratch, const struct heap_outcome *outcome);
/* The last outcome for each name, sorted. It lives until exit. */
heap_outcome_list heap_outcomes(const char *scratch);

/* Whether the link was given this object: "core.o". */
bool heap_outcome_has(const struct heap_outcome *outcome, const char *object);
