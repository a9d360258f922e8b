/* copr-cli, whose exit status often says little: see each function. What it prints goes to the
 * job's log. */
#pragma once

#include "distro/backend/backend.h"

enum copr_answer {
    COPR_YES,
    COPR_NO,      /* the build was rejected or has failed; the reason is recorded */
    COPR_TROUBLE, /* with the service or the account, so the run must stop; that is recorded */
};

/* Creates the project, or gives an existing one this chroot and these repositories. */
bool copr_set_up(const struct job *job, const char *project, const char *chroot,
                 const struct strings *repos, const char *const *chroot_options);

/* Starts a build, and saves its id in the job. `command` is what follows "copr-cli". */
enum copr_answer copr_submit(struct job *job, const char *project, const char *const *command);

/* Waits until the job's build has ended. Asks less and less often, down to once in `seconds`. */
enum copr_answer copr_wait(const struct job *job, double seconds);

/* Fetches the build's packages into the job's folder. It may bring too few, and not say so. */
bool copr_download(const struct job *job, const char *chroot);
