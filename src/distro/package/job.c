#include "distro/package/job.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "distro/package/tools.h"
#include "engine/failure.h"
#include "engine/record.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const double TASK_SECONDS = 0.25;

bool job_open(struct job *job, const struct distro_options *options, const char *phase,
              const char *label, const char *const *inputs)
{
    struct work_key key = {0};
    work_key_add(&key, "inputs", inputs);
    *job = (struct job){
        .options = options,
        .phase = phase,
        .label = label,
        .folder = text_format("%s/%s/%s", options->out, phase, label),
        .log = text_format("%s/logs/%s-%s.log", options->out, phase, label),
        .key = work_key_finish(&key),
    };
    struct work_record record;
    if (record_find(path_join(job->folder, "state"), job->key, &record) &&
        !(options->retry && record_fact(&record, "failure"))) {
        job->build = record_fact(&record, "build");
        job->failure = record_fact(&record, "failure");
        job->result_id = record.result_id;
    }
    return not_interrupted();
}

bool job_is_over(const struct job *job)
{
    return job->result_id || job->failure;
}

bool job_begin(struct job *job, const char *doing)
{
    if (job->options->dry) {
        printf("# %s: %s %s\n", job->phase, doing, job->label);
        return true;
    }
    note("%s: %s %s", job->phase, doing, job->label);
    /* The state goes first: it must not outlive any of the results. */
    if (!folder_remove(path_join(job->folder, "state")) || !folder_renew(job->folder))
        return false;
    return folder_make(path_folder(job->log)) && folder_remove(job->log);
}

bool job_save(const struct job *job)
{
    if (job->options->dry)
        return true;
    struct work_record record = {.key = job->key, .result_id = job->result_id};
    if (job->build)
        record_add_fact(&record, "build", job->build);
    if (job->failure)
        record_add_fact(&record, "failure", job->failure);
    return record_write(&record, path_join(job->folder, "state"));
}

bool job_finish(struct job *job)
{
    job->result_id = record_new_result_id();
    return job_save(job);
}

bool job_is_to_blame(const struct job *job)
{
    struct failure failure = failure_classify(FAILURE_CANDIDATE, job->log, job->options->out);
    if (failure.kind != FAILURE_MACHINE)
        return not_interrupted();
    fail("%s, or in the quota; see '%s'", strerror(ENOSPC), job->log);
    return fail_hint("make room, and the same command goes on from here");
}

bool job_give_up(struct job *job)
{
    job->failure = text_format("%s", failure_text());
    if (!job_is_to_blame(job))
        return fail_context("cannot build '%s'", job->label);
    warn("%s: %s is left out: %s", job->phase, job->label, job->failure);
    return job_save(job);
}

bool not_interrupted(void)
{
    if (!process_interrupted())
        return true;
    fail("interrupted");
    return fail_hint("the same command goes on from here");
}

static const char *shown_command(const char *const *command, const char *folder,
                                 const char *const *env)
{
    struct strings words = {0};
    strings_extend(&words, folder ? LIST("env", "-C", folder) : env && *env ? LIST("env") : NULL);
    for (size_t i = 0; env && env[i]; i++)
        strings_extend(&words, strchr(env[i], '=') ? NULL : LIST("-u", env[i]));
    for (size_t i = 0; env && env[i]; i++)
        strings_extend(&words, strchr(env[i], '=') ? LIST(env[i]) : NULL);
    strings_extend(&words, command);
    return shell_command(words.at);
}

void job_show(const struct job *job, const char *const *command, const char *folder,
              const char *const *env)
{
    if (job->options->dry)
        puts(shown_command(command, folder, env));
}

/* Returns once the process has ended. */
static bool attend(struct process *process, const struct periodic_task *task)
{
    while (!process_wait(process, task ? TASK_SECONDS : -1)) {
        if (task && !task->run(task->context)) {
            kill(process->pid, SIGTERM);
            process_wait(process, -1);
            return false;
        }
    }
    return true;
}

/* `command` is for people, and `process` carries it out. */
static bool run_logged(const struct job *job, const char *const *command, struct process process,
                       const struct periodic_task *task)
{
    job_show(job, command, process.folder, process.env);
    if (job->options->dry)
        return true;
    const char *heading =
        text_format("$ %s\n", shown_command(command, process.folder, process.env));
    process.log = job->log;
    process.supervised = true;
    if (!not_interrupted() || !file_append(job->log, heading, strlen(heading)))
        return false;
    if (!process_start(&process) || !attend(&process, task) || !not_interrupted())
        return false;
    if (process.status == 0)
        return true;
    fail("a command %s; see '%s'", process_outcome(&process), job->log);
    job_is_to_blame(job); /* It names a full disk. */
    return false;
}

bool job_run(const struct job *job, const char *const *command, const char *folder,
             const char *const *env)
{
    return run_logged(job, command, (struct process){.argv = command, .folder = folder, .env = env},
                      NULL);
}

bool job_run_build(const struct job *job, const char *const *command, const char *folder,
                   const char *const *env, const struct periodic_task *task)
{
    struct process process = {.argv = tool_guarded(command), .folder = folder, .env = env};
    return run_logged(job, command, process, task);
}

bool job_renew(const struct job *job, const char *folder)
{
    return job->options->dry || folder_renew(folder);
}

bool job_remove(const struct job *job, const char *path)
{
    return job->options->dry || folder_remove(path);
}

bool job_write(const struct job *job, const char *path, const char *text)
{
    return job->options->dry || (folder_make(path_folder(path)) && file_write_text(path, text));
}

bool job_link(const struct job *job, const char *target, const char *link)
{
    if (job->options->dry)
        return true;
    if (!folder_make(path_folder(link)))
        return false;
    return symlink(target, link) == 0 || fail("cannot write '%s': %m", link);
}

bool job_find(const struct job *job, const char *folder, const char *pattern, struct strings *files)
{
    struct strings all = {0};
    if (job->options->dry) {
        strings_add(files, path_join(folder, pattern));
        return true;
    }
    if (path_exists(folder) && !folder_files(folder, &all))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (text_matches(path_name(all.at[i]), LIST(pattern)))
            strings_add(files, all.at[i]);
    return true;
}

bool job_unpack(const struct job *job, const char *const *packages, const char *folder)
{
    if (!job_renew(job, folder))
        return false;
    for (; packages && *packages; packages++)
        if (!job_run(job, unpack_command(*packages, folder).at, NULL, NULL))
            return fail_context("cannot unpack '%s'", *packages);
    return true;
}
