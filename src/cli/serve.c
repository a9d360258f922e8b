/* serve SERVER WORKLOAD [FD]: runs one workload of `temper optimize` with its server, as one
 * command. Whatever watches that command, be it the collector or the sampler, then sees the server
 * too. The seconds that the workload alone took are written to the descriptor FD. */
#include "base/text.h"
#include "measure/server.h"

#include <fcntl.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    int report = argc > 3 ? (int)strtol(argv[3], NULL, 10) : -1;
    fcntl(report, F_SETFD, FD_CLOEXEC);
    struct server server = {0};
    struct process workload = {.argv = LIST("/bin/sh", "-c", argv[2])};
    const char *failure = NULL;
    if (server_start(&server, argv[1]) && process_start(&workload))
        process_wait(&workload, -1);
    else
        failure = text_format("%s", failure_text());
    if (!server_stop(&server))
        failure = text_format("%s", failure_text());
    if (failure || workload.status)
        server_show_output(&server);
    if (failure) {
        note("%s: %s", failure, argv[1]);
        return EXIT_FAILURE;
    }
    if (report >= 0)
        dprintf(report, "%f\n", workload.wall_seconds);
    return workload.status;
}
