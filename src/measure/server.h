/* A server that lives as long as one workload. */
#pragma once

#include "base/system/process.h"

struct server {
    struct process process;
};

/* Starts a shell command, and waits until it or a descendant listens on a socket. Call
 * server_stop() afterwards, whatever the result. */
bool server_start(struct server *server, const char *command);

/* Ends all of its processes with SIGTERM. Fails if it had failed by itself. */
bool server_stop(struct server *server);

/* Copies the end of its output to stderr. */
void server_show_output(const struct server *server);
