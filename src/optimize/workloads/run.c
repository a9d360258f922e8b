#include "optimize/workloads/run.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "base/units.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* A miscompiled program may never end. */
static const double HANG_FACTOR = 30, HANG_SECONDS = 60;
enum { TAIL_BYTES = 4096 };

const char *run_training_command(const struct optimize_options *options, const char *command)
{
    if (!options->serve)
        return command;
    return shell_command(
        LIST("exec", path_resource(RUNNER_PROGRAM), "-1", command, options->serve));
}

bool run_fail(struct session *session, struct run *run, enum failure_kind kind)
{
    run->failure = failure_classify(kind, NULL, engine_paths(session->engine)->out);
    return false;
}

bool run_prepare(struct session *session, const struct task *task,
                 const struct candidate *candidate, struct run *run)
{
    const char *name = text_format("%s-%s", task->file, candidate->build->name);
    const char *command = task->workload->command;
    struct process *process = &run->process;
    *run = (struct run){
        task, .output = text_format("%s/%s.out", engine_paths(session->engine)->logs, name)};
    /* A training such as "make check" builds programs of its own. */
    if (!engine_command(session->engine, candidate->build,
                        task->is_training ? COMMAND_COMPILES : COMMAND_PLAIN, command, name,
                        process))
        return run_fail(session, run, FAILURE_MACHINE);
    unlink(run->output);
    process->stdout_fd = open(run->output, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    run->cost_fd = memfd_create("cost", 0);
    if (process->stdout_fd < 0 || run->cost_fd < 0) {
        fail("cannot write '%s': %m", run->output);
        return run_fail(session, run, FAILURE_MACHINE);
    }
    struct strings argv = {0};
    strings_extend(&argv, LIST(path_resource(RUNNER_PROGRAM), text_format("%d", run->cost_fd),
                               command, session->lab.options->serve));
    process->argv = argv.at;
    if (task->baseline.wall_seconds > 0 && candidate != baseline_of(&session->lab))
        process->deadline =
            clock_seconds() + HANG_SECONDS + task->baseline.wall_seconds * HANG_FACTOR;
    return true;
}

/* The log is what a failure shows, and programs explain themselves on either stream. */
static void add_output_to_log(const struct run *run)
{
    struct buffer text = {0};
    int fd = open(run->output, O_RDONLY | O_CLOEXEC);
    lseek(fd, -TAIL_BYTES, SEEK_END);
    if (fd >= 0 && buffer_read(&text, fd) && file_read(run->process.log, &text))
        file_write(run->process.log, text.bytes, text.size, OUTPUT_CACHED);
    close(fd);
    buffer_free(&text);
}

bool run_finish(struct session *session, struct run *run)
{
    bool measured = read_up_to(run->cost_fd, &run->cost, sizeof run->cost, 0) == sizeof run->cost;
    close(run->cost_fd);
    close(run->process.stdout_fd);
    if (measured && !run->process.status && !process_interrupted())
        return true;
    add_output_to_log(run);
    run->failure = engine_command_failure(session->engine, &run->process, run->task->role);
    return false;
}

bool run_scores(struct session *session, struct run *run, score_list *scores)
{
    const pattern_list *patterns = &run->task->workload->patterns;
    scores->count = 0;
    if (!patterns->count)
        scores_of_suite(run->output, scores);
    else if (!scores_match(patterns, LIST(run->output, run->process.log), scores)) {
        fail_context("cannot read the score of %s", run->task->label);
        add_output_to_log(run);
        run->failure = failure_classify(FAILURE_CANDIDATE, run->process.log,
                                        engine_paths(session->engine)->out);
        return false;
    }
    return true;
}
