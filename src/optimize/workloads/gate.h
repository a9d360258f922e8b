/* Whether a candidate is the same program as the baseline. One that is not is put out; these
 * functions fail only when the whole run must end. */
#pragma once

#include "optimize/session.h"

/* Takes the baseline's interface, straight after its build. */
bool gate_open(struct session *session);

/* For each candidate: its interface, and what its benchmarks do and how much memory they need. */
bool gate_admit(struct session *session, struct candidate *candidate);

/* For leaders: the same for the trainings. */
bool gate_compare_trainings(struct session *session, struct candidate *candidate);

/* That, and the user's tests. */
bool gate_vet(struct session *session, struct candidate *candidate);

/* Whether the training commands work on the baseline. */
bool gate_study_trainings(struct session *session);
