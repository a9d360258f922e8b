/* The program that measure/runner.h describes. */
#include "measure/runner.h"
#include "base/io/file.h"
#include "base/text.h"
#include "base/units.h"
#include "measure/server.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

static void report_cost(int fd, const struct process *workload)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    struct run_cost cost = {workload->wall_seconds, timeval_seconds(usage.ru_utime),
                            timeval_seconds(usage.ru_stime), (uint64_t)usage.ru_maxrss << 10,
                            (uint64_t)usage.ru_nvcsw};
    write_all(fd, &cost, sizeof cost);
}

static bool run_served(struct process *workload, const char *command)
{
    struct server server = {0};
    bool listening = server_start(&server, command);
    struct saved_failure cause = failure_save();
    if (listening)
        process_run(workload);
    bool stopped = server_stop(&server), ok = listening && stopped;
    if (stopped && !listening)
        failure_restore(cause);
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
