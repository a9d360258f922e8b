/* The program that measure/runner.h describes. */
#include "measure/runner.h"
#include "base/file.h"
#include "base/text.h"
#include "measure/server.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static void report_cost(int fd, const struct process *workload)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    struct run_cost cost = {workload->wall_seconds, seconds_of(usage.ru_utime),
                            seconds_of(usage.ru_stime), (uint64_t)usage.ru_maxrss << 10,
                            (uint64_t)usage.ru_nvcsw};
    write_all(fd, &cost, sizeof cost);
}

static bool run_served(struct process *workload, const char *command)
{
    struct server server = {0};
    bool listening = server_start(&server, command);
    const char *cause = text_format("%s", failure_text());
    if (listening)
        process_run(workload);
    bool ok = server_stop(&server) && (listening || fail("%s", cause));
    if (!ok || workload->status)
        server_show_output(&server);
    if (!ok)
        note("%s: %s", failure_text(), command);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    int report = (int)strtol(argv[1], NULL, 10);
    fcntl(report, F_SETFD, FD_CLOEXEC);
    struct process workload = {.argv = LIST("/bin/sh", "-c", argv[2])};
    /* The signal that ends a run reaches the workload too, which may need time to clean up. */
    process_catch_signals();
    if (argc == 3)
        process_run(&workload);
    else if (!run_served(&workload, argv[3]))
        return EXIT_FAILURE;
    report_cost(report, &workload);
    if (workload.signal) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(workload.signal, SIG_DFL);
        raise(workload.signal);
    }
    return workload.status;
}
