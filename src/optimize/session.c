#include "optimize/session.h"

#include "base/io/path.h"

bool session_blame(struct session *session, struct candidate *candidate, struct failure failure,
                   enum candidate_status status)
{
    const struct lab *lab = &session->lab;
    if (failure.kind != FAILURE_CANDIDATE || candidate == baseline_of(lab) ||
        lab->options->fixed.count) {
        session->failed_log = failure.log;
        return status == CANDIDATE_FAILED_BUILD ? false : fail_context("%s", candidate->entry.name);
    }
    if (failure.log)
        candidate->entry.log = path_inside(failure.log, engine_paths(session->engine)->out);
    fail("%s", failure.text);
    lab_put_out(candidate, status);
    return true;
}
