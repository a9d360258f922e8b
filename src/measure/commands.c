#include "measure/commands.h"

#include "base/io/path.h"
#include "measure/processor.h"
#include "measure/score.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* One command, as the timer's contestant. */
struct timed {
    const char *command;
    struct strings argv;
    int errors_fd; /* holds the last run's standard error */
    int output_fd; /* and its output, until that is known not to be Google Benchmark's */
    struct results cases;
};

struct timing {
    const struct commands_options *options;
    struct contestant *contestants;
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

static struct process process_for(const struct timed *timed, const char *const *argv)
{
    for (const int *fd = (int[]){timed->errors_fd, timed->output_fd, 0}; *fd; fd++)
        if (ftruncate(*fd, 0) == 0)
            lseek(*fd, 0, SEEK_SET);
    return (struct process){argv, .log = "/dev/null", .stdout_fd = timed->output_fd,
                            .stderr_fd = timed->errors_fd, .supervised = true};
}

static bool check_status(const struct timed *timed, const char *command,
                         const struct process *process)
{
    return process->status == 0 ||
           fail("'%s' %s%s", command, process_outcome(process), last_error_line(timed->errors_fd));
}

static bool prepare_run(const struct timing *timing, const struct timed *timed)
{
    const char *command = timing->options->prepare;
    if (!command)
        return true;
    struct process process = process_for(timed, LIST("/bin/sh", "-c", command));
    process_run(&process);
    return check_status(timed, command, &process);
}

static void take_cases(struct timed *timed)
{
    score_list scores = {0};
    if (timed->output_fd)
        scores_of_suite(text_format("/proc/self/fd/%d", timed->output_fd), &scores);
    for (size_t i = 0; i < scores.count; i++)
        vec_push(&results_program(&timed->cases, scores.at[i].name)->values[METRIC_EXEC],
                 scores.at[i].value);
    if (timed->output_fd && !timed->cases.programs.count) {
        close(timed->output_fd);
        timed->output_fd = 0;
    }
    vec_free(&scores);
}

/* Runs the commands at once if they are several. */
static bool run_group(const struct timing *timing, struct contestant *const *group,
                      struct run_time *times, size_t count)
{
    struct process *processes = xcalloc(count, sizeof *processes);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct timed *timed = group[i]->data;
        ok = prepare_run(timing, timed);
        processes[i] = process_for(timed, timed->argv.at);
    }
    if (ok && count > 1)
        processor_share(processes, count);
    else if (ok)
        process_run(processes);
    for (size_t i = 0; ok && i < count; i++) {
        struct timed *timed = group[i]->data;
        ok = check_status(timed, timed->command, &processes[i]);
        times[i] = run_time_of(&processes[i]);
        if (count > 1)
            times[i].wall = times[i].user + times[i].system;
        take_cases(timed);
    }
    free(processes);
    return ok;
}

static void run_round(void *context, struct contestant *const *order, struct run_time *times,
                      size_t count)
{
    struct timing *timing = context;
    size_t at_once = timing->options->side_by_side ? count : 1;
    for (size_t i = 0; i < count && !timing->failed && !process_interrupted(); i += at_once)
        timing->failed = !run_group(timing, order + i, times + i, at_once);
    for (size_t i = 0; i < count; i++)
        order[i]->retired = timing->failed;
}

static void show_round(void *context, struct timer *timer)
{
    (void)context;
    fprintf(stderr, "\rround %u", timer->rounds);
}

static struct results results_of(const struct contestant *contestant, unsigned warmups)
{
    const struct timed *timed = contestant->data;
    struct results side = timed->cases;
    side.name = timed->command;
    side.interleaved = true;
    side.is_suite = side.programs.count > 0;
    for (size_t i = 0; i < side.programs.count; i++) {
        series *seconds = &side.programs.at[i].values[METRIC_EXEC];
        size_t untimed = warmups < seconds->count ? warmups : seconds->count;
        seconds->count -= untimed;
        memmove(seconds->at, seconds->at + untimed, seconds->count * sizeof *seconds->at);
    }
    if (side.is_suite)
        return side;
    struct program_results *program = results_program(&side, timed->command);
    for (size_t i = 0; i < contestant->wall.count; i++) {
        vec_push(&program->values[METRIC_EXEC], contestant->wall.at[i]);
        vec_push(&program->values[METRIC_CPU], contestant->user.at[i] + contestant->system.at[i]);
    }
    program->user_seconds = series_mean(&contestant->user);
    program->system_seconds = series_mean(&contestant->system);
    return side;
}

static struct timed *timed_command(const char *command, bool direct)
{
    struct timed *timed = forever_alloc(sizeof *timed);
    FILE *output = tmpfile();
    *timed = (struct timed){command, .errors_fd = memfd_create("errors", MFD_CLOEXEC),
                            .output_fd = output ? fcntl(fileno(output), F_DUPFD_CLOEXEC, 3) : -1};
    if (timed->errors_fd < 0 || timed->output_fd < 0) {
        fail("cannot keep the output of '%s': %m", command);
        return NULL;
    }
    fclose(output);
    strings_extend(&timed->argv,
                   direct ? strings_split(command, " ").at : LIST("/bin/sh", "-c", command));
    return timed;
}

bool commands_time(const struct strings *commands, const struct commands_options *options,
                   struct results *sides)
{
    struct timing timing = {options, forever_alloc(commands->count * sizeof *timing.contestants),
                            false};
    bool direct = true; /* All or none, to be fair. */
    for (size_t i = 0; i < commands->count; i++)
        direct &= !needs_shell(commands->at[i]);
    for (size_t i = 0; i < commands->count; i++)
        if (!(timing.contestants[i].data = timed_command(commands->at[i], direct)))
            return false;
    struct timer timer = {timing.contestants, commands->count, .context = &timing,
                          .run_all = run_round,
                          .after_round = isatty(STDERR_FILENO) ? show_round : NULL};
    bool ok = timer_run(&timer, &options->limits) && !timing.failed;
    if (timer.after_round)
        fprintf(stderr, "\r%20s\r", "");
    for (size_t i = 0; ok && i < commands->count; i++)
        sides[i] = results_of(&timing.contestants[i], options->limits.warmups);
    timer_free(&timer);
    return ok;
}
