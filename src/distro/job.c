#include "distro/job.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "base/settings.h"
#include "distro/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

static const struct settings_format state_format = {"temper-job", 1,
                                                    LIST("key", "build", "failure", "token"), NULL};

static const char *state_value(const struct settings *state, const char *key)
{
    const struct setting *setting = settings_find(state, key);
    return setting ? setting->value : NULL;
}

bool job_open(struct job *job, const struct workspace *workspace, const char *stage,
              const char *label, const char *const *inputs)
{
    const char *text = shell_command(inputs);
    *job = (struct job){
        .workspace = workspace,
        .stage = stage,
        .label = label,
        .folder = text_format("%s/%s/%s", workspace->folder, stage, label),
        .log = text_format("%s/logs/%s-%s.log", workspace->folder, stage, label),
        .key = text_format("%016" PRIx64, XXH3_64bits(text, strlen(text))),
    };
    const char *path = path_join(job->folder, "state"), *key;
    struct settings state;
    if (!path_exists(path))
        return not_interrupted();
    if (!settings_read(path, &state_format, &state))
        return fail_hint("remove '%s' to do that part again", job->folder);
    if ((key = state_value(&state, "key")) && text_equal(key, job->key) &&
        !(workspace->retry && state_value(&state, "failure"))) {
        job->build = state_value(&state, "build");
        job->failure = state_value(&state, "failure");
        job->token = state_value(&state, "token");
    }
    return not_interrupted();
}

bool job_is_over(const struct job *job)
{
    return job->token || job->failure;
}

bool job_begin(struct job *job, const char *doing)
{
    if (job->workspace->dry) {
        printf("# %s: %s %s\n", job->stage, doing, job->label);
        return true;
    }
    note("%s: %s %s", job->stage, doing, job->label);
    /* The state goes first: it must not outlive any of the results. */
    return folder_remove(path_join(job->folder, "state")) && folder_renew(job->folder) &&
           folder_make(path_folder(job->log)) && folder_remove(job->log);
}

bool job_save(const struct job *job)
{
    if (job->workspace->dry)
        return true;
    const char *values[] = {job->key, job->build, job->failure, job->token};
    struct buffer text = {0};
    buffer_printf(&text, "%s %u\n", state_format.name, state_format.version);
    for (size_t i = 0; i < COUNT(values); i++)
        if (values[i])
            buffer_printf(&text, "%s %s\n", state_format.once[i],
                          text_replace(values[i], "\n", " "));
    bool ok = file_write(path_join(job->folder, "state"), text.bytes, text.size, OUTPUT_SYNCED);
    buffer_free(&text);
    return ok;
}

bool job_finish(struct job *job)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    job->token = text_format("%lld.%09ld", (long long)now.tv_sec, now.tv_nsec);
    return job_save(job);
}

bool job_give_up(struct job *job)
{
    job->failure = text_format("%s", failure_text());
    if (!not_interrupted())
        return false;
    warn("%s: %s is left out: %s", job->stage, job->label, job->failure);
    return job_save(job);
}

bool not_interrupted(void)
{
    return !process_interrupted() || fail("interrupted") ||
           fail_hint("the same command goes on from here");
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
    if (job->workspace->dry)
        puts(shown_command(command, folder, env));
}

bool job_run(const struct job *job, const char *const *command, const char *folder,
             const char *const *env)
{
    job_show(job, command, folder, env);
    if (job->workspace->dry)
        return true;
    const char *heading = text_format("$ %s\n", shown_command(command, folder, env));
    struct process process = {
        .argv = command, .folder = folder, .env = env, .log = job->log, .supervised = true};
    if (!not_interrupted() || !file_append(job->log, heading, strlen(heading)) ||
        !process_start(&process))
        return false;
    process_wait(&process, -1);
    return not_interrupted() && (process.status == 0 || fail("a command %s; see '%s'",
                                                             process_outcome(&process), job->log));
}

bool job_renew(const struct job *job, const char *folder)
{
    return job->workspace->dry || folder_renew(folder);
}

bool job_remove(const struct job *job, const char *path)
{
    return job->workspace->dry || folder_remove(path);
}

bool job_write(const struct job *job, const char *path, const char *text)
{
    return job->workspace->dry || (folder_make(path_folder(path)) && file_write_text(path, text));
}

bool job_link(const struct job *job, const char *target, const char *link)
{
    return job->workspace->dry ||
           (folder_make(path_folder(link)) &&
            (symlink(target, link) == 0 || fail("cannot write '%s': %m", link)));
}

bool job_find(const struct job *job, const char *folder, const char *const *patterns,
              struct strings *files)
{
    struct strings all = {0};
    if (job->workspace->dry) {
        strings_add(files, path_join(folder, patterns[0]));
        return true;
    }
    if (path_exists(folder) && !folder_files(folder, &all))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (text_matches(path_name(all.at[i]), patterns))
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
