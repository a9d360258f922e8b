/* What a routine's samples say about how often its blocks ran. */
#pragma once

#include "sample/infer/flow.h"

typedef VEC(struct evidence) evidence_vec;

/* Appends the evidence. A simple instruction costs 1. */
void gather_evidence(const struct routine *routine, const struct graph *graph, enum event_use use,
                     evidence_vec *evidence);
