/* A server that takes a moment to listen, and tells each client a rate that depends on its
 * compiler. With the argument "detach", it goes into the background. */
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#ifdef __clang__
#define RATE 300
#else
#define RATE 200
#endif

__attribute__((noinline)) void answer(int client);

void answer(int client)
{
    for (volatile int i = 0; i < 1000; i++) {
    }
    dprintf(client, "rate %d", RATE);
}

int main(int count, char **words)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    if (count > 1 && strcmp(words[1], "detach") == 0 && daemon(1, 1) != 0)
        return 1;
    FILE *pid = fopen("pid", "w");
    if (!pid)
        return 1;
    fprintf(pid, "%d\n", getpid());
    fclose(pid);
    usleep(30000);
    unlink(address.sun_path);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 1) != 0)
        return 1;
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client))
        answer(client);
    return 1;
}
