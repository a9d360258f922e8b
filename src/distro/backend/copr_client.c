#include "distro/backend/copr_client.h"

#include "base/io/file.h"
#include "base/io/path.h"

#include <poll.h>
#include <string.h>

/* copr-cli's exit codes. 1 is also what it gives when the service cannot be reached. */
enum { REJECTED = 1, OTHER = 3, UNEXPECTED = 5, CONFIGURATION = 6, AUTHENTICATION = 7 };

/* Failed questions or strange answers in a row, before the service counts as gone. */
enum { MAX_SILENCES = 10 };

/* Returns the exit status, with a failure recorded unless it is 0. */
static int call(const struct job *job, const char *const *words, struct buffer *answer)
{
    struct strings command = {0};
    strings_add(&command, "copr-cli");
    strings_extend(&command, words);
    job_show(job, command.at, NULL, NULL);
    if (job->options->dry)
        return 0;
    struct buffer ignored = {0};
    answer = answer ? answer : &ignored;
    answer->size = 0;
    struct process process = {
        .argv = command.at,
        .env = LIST("FORCE_COLOR", "TTY_COMPATIBLE"), /* Either would colour its answers. */
        .log = job->log,
        .output = answer,
        .supervised = true,
    };
    bool ran = process_start(&process);
    if (ran) {
        process_wait(&process, -1);
        file_append(job->log, answer->bytes, answer->size);
    }
    buffer_free(&ignored);
    /* Interrupted, it may exit with 0. */
    if (!not_interrupted() || !ran)
        return -1;
    if (process.status)
        fail("'copr-cli %s' %s; see '%s'", words[0], process_outcome(&process), job->log);
    if (process.status == CONFIGURATION || process.status == AUTHENTICATION)
        fail_hint("check the API token in ~/.config/copr, and your rights in the project");
    return process.status;
}

bool copr_set_up(const struct job *job, const char *project, const char *chroot,
                 const struct strings *repos, const char *const *chroot_options)
{
    /* Creating a project that exists is refused like any other mistake. */
    int probe = call(job, LIST("get", project), NULL);
    if (probe != 0 && probe != REJECTED)
        return false;
    struct strings command = {0}, edit = {0};
    strings_extend(
        &command, LIST(probe == 0 && !job->options->dry ? "modify" : "create", "--chroot", chroot));
    for (size_t i = 0; i < repos->count; i++)
        strings_extend(&command, LIST("--repo", repos->at[i]));
    strings_add(&command, project);
    strings_extend(&edit, LIST("edit-chroot", path_join(project, chroot)));
    strings_extend(&edit, chroot_options);
    return call(job, command.at, NULL) == 0 && call(job, edit.at, NULL) == 0;
}

enum copr_answer copr_submit(struct job *job, const char *project, const char *const *command)
{
    static const char heading[] = "Created builds: ";
    struct buffer answer = {0};
    int status = call(job, command, &answer);
    const char *id = strstr(buffer_finish(&answer), heading);
    /* If the service answers now, it was this build that it refused. */
    if (status == REJECTED && call(job, LIST("get", project), NULL) == 0) {
        fail("Copr rejected it; see '%s'", job->log);
        return COPR_NO;
    }
    if (status != 0)
        return COPR_TROUBLE;
    id = id ? text_after(id, heading) : "";
    size_t digits = strspn(id, "0123456789");
    if (!digits && !job->options->dry) {
        fail("'copr-cli %s' gave no build id; see '%s'", command[0], job->log);
        return COPR_TROUBLE;
    }
    job->build = digits ? text_copy(id, digits) : "ID";
    return job_save(job) ? COPR_YES : COPR_TROUBLE;
}

/* `watch-build` would do the waiting, but never ends for a forked build. */
enum copr_answer copr_wait(const struct job *job, double seconds)
{
    double nap = 0.5;
    for (unsigned silences = 0;; nap *= 2) {
        struct buffer answer = {0};
        int status = call(job, LIST("status", job->build), &answer);
        struct strings words = strings_split(buffer_finish(&answer), " \r\n");
        const char *state = status == 0 && words.count ? words.at[words.count - 1] : "";
        if (job->options->dry || text_matches(state, LIST("succeeded", "forked")))
            return COPR_YES;
        if (text_matches(state, LIST("failed", "canceled", "skipped"))) {
            fail("Copr's build %s ended as '%s'", job->build, state);
            return COPR_NO;
        }
        bool under_way =
            text_matches(state, LIST("importing", "pending", "starting", "running", "waiting"));
        if (!under_way && status == 0)
            fail("Copr's build %s is in a state that temper does not know: '%s'", job->build,
                 state);
        silences = under_way ? 0 : silences + 1;
        if (silences == MAX_SILENCES ||
            (status && status != REJECTED && status != OTHER && status != UNEXPECTED))
            return COPR_TROUBLE;
        nap = nap < seconds ? nap : seconds;
        poll(NULL, 0, (int)(nap * 1000));
        if (!not_interrupted())
            return COPR_TROUBLE;
    }
}

bool copr_download(const struct job *job, const char *chroot)
{
    const char *folder = path_join(job->folder, "download");
    return job_renew(job, folder) &&
           call(job, LIST("download-build", job->build, "-r", chroot, "--rpms", "-d", folder),
                NULL) == 0;
}
