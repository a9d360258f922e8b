#include "measure/commands.h"

#include "base/path.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct timing {
    const struct strings *commands;
    struct contestant *contestants;
    bool direct; /* no shell stands between */
    const char *prepare;
    int errors_fd; /* holds the last run's standard error */
    bool failed;
};

/* Starting a shell takes about as long as a small program does, and would hide part of a gain. */
static bool needs_shell(const char *command)
{
    struct strings words = strings_split(command, " ");
    return strpbrk(command, "\t\n!\"#$&'()*;<>?[\\]`{|}~") || words.count == 0 ||
           strchr(words.at[0], '=') || !path_find_program(words.at[0]);
}

static const char *last_error_line(int fd)
{
    char tail[400];
    off_t size = lseek(fd, 0, SEEK_END), room = sizeof tail;
    ssize_t length = pread(fd, tail, sizeof tail, size > room ? size - room : 0);
    struct strings lines = strings_split(text_copy(tail, length > 0 ? length : 0), "\r\n");
    return lines.count ? text_format(": %s", lines.at[lines.count - 1]) : "";
}

static bool run_command(const struct timing *timing, const char *command, const char *const *argv,
                        struct run_time *time)
{
    if (ftruncate(timing->errors_fd, 0) != 0 || lseek(timing->errors_fd, 0, SEEK_SET) != 0)
        return fail("cannot run '%s': %m", command);
    struct process process = {
        .argv = argv, .log = "/dev/null", .stderr_fd = timing->errors_fd, .supervised = true};
    if (!process_start(&process))
        return false;
    process_wait(&process, -1);
    *time = run_time_of(&process);
    return process.status == 0 || fail("'%s' %s%s", command, process_outcome(&process),
                                       last_error_line(timing->errors_fd));
}

static bool run_contestant(void *context, struct contestant *contestant, struct run_time *time)
{
    struct timing *timing = context;
    const char *command = timing->commands->at[contestant - timing->contestants];
    if ((!timing->prepare ||
         run_command(timing, timing->prepare, LIST("/bin/sh", "-c", timing->prepare), time)) &&
        run_command(timing, command,
                    timing->direct ? contestant->data : LIST("/bin/sh", "-c", command), time))
        return true;
    timing->failed = true;
    for (size_t i = 0; i < timing->commands->count; i++)
        timing->contestants[i].retired = true;
    return false;
}

static void show_round(void *context, struct timer *timer)
{
    (void)context;
    fprintf(stderr, "\rround %u", timer->rounds);
}

static void keep_results(const struct contestant *contestant, const char *command,
                         struct results *side)
{
    *side = (struct results){.name = command, .interleaved = true};
    struct program_results *program = results_program(side, command);
    for (size_t i = 0; i < contestant->wall.count; i++) {
        vec_push(&program->values[METRIC_EXEC], contestant->wall.at[i]);
        vec_push(&program->values[METRIC_CPU], contestant->user.at[i] + contestant->system.at[i]);
    }
    program->user_seconds = series_mean(&contestant->user);
    program->system_seconds = series_mean(&contestant->system);
}

bool commands_time(const struct strings *commands, const char *prepare,
                   const struct timer_plan *plan, struct results *sides)
{
    struct timing timing = {.commands = commands, .direct = true, .prepare = prepare};
    timing.errors_fd = memfd_create("errors", MFD_CLOEXEC);
    if (timing.errors_fd < 0)
        return fail("cannot run '%s': %m", commands->at[0]);
    timing.contestants = forever_alloc(commands->count * sizeof *timing.contestants);
    for (size_t i = 0; i < commands->count; i++) {
        timing.contestants[i].data = strings_split(commands->at[i], " ").at;
        timing.direct &= !needs_shell(commands->at[i]); /* All or none, to be fair. */
    }
    struct timer timer = {timing.contestants, commands->count, run_contestant, &timing,
                          .after_round = isatty(STDERR_FILENO) ? show_round : NULL};
    bool ok = timer_run(&timer, plan) && !timing.failed;
    if (timer.after_round)
        fprintf(stderr, "\r%20s\r", "");
    for (size_t i = 0; ok && i < commands->count; i++)
        keep_results(&timing.contestants[i], commands->at[i], &sides[i]);
    timer_free(&timer);
    close(timing.errors_fd);
    return ok;
}
