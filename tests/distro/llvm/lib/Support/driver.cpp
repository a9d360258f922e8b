// Runs the real clang, and waits for it: what BOLT has instrumented writes its profile at exit.
#include <spawn.h>
#include <sys/wait.h>

int main(int, char **argv, char **environment)
{
    pid_t child;
    int status;
    char real[] = "/usr/bin/clang-22";
    argv[0] = real;
    return posix_spawn(&child, real, nullptr, nullptr, argv, environment) != 0 ||
           waitpid(child, &status, 0) < 0 || status != 0;
}
