/* Follows the steps in its arguments, to end in every way that a program can. A number calls
 * work() that many times, and the library's function too if it is linked or loaded. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((weak)) void library_work(void);
__attribute__((weak)) void library_exit(void);
void work(void);

static volatile int sink;
static void *module;
static void (*module_work)(void);

__attribute__((noinline)) void work(void)
{
    sink = 1;
}

static void *repeat(void *times)
{
    for (long i = 0; i < (long)times; i++) {
        work();
        if (library_work)
            library_work();
        if (module_work)
            module_work();
    }
    return NULL;
}

static void threads(void)
{
    pthread_t thread[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&thread[i], NULL, repeat, (void *)1000000);
    for (int i = 0; i < 4; i++)
        pthread_join(thread[i], NULL);
}

static void announce(int number)
{
    (void)number;
    write(STDOUT_FILENO, "handled\n", 8);
}

static void handle_and_raise(int number)
{
    announce(number);
    signal(number, SIG_DFL);
    raise(number);
}

static void query(void)
{
    struct sigaction action;
    sigaction(SIGTERM, NULL, &action);
    puts(action.sa_handler == SIG_DFL    ? "default"
         : action.sa_handler == SIG_IGN  ? "ignored"
         : action.sa_handler == announce ? "announce"
                                         : "unknown");
}

static void expect_sigterm(void)
{
    pid_t self = getpid();
    if (fork() == 0) {
        usleep(20000);
        kill(self, SIGTERM);
        _exit(0);
    }
}

/* Signals arrive while malloc's lock is held. */
static void churn(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, repeat, NULL);
    expect_sigterm();
    for (void *volatile block;; free(block))
        block = malloc(100000);
}

/* A signal arrives while an indirect call is being counted. */
static void spin(void)
{
    expect_sigterm();
    for (void *(*volatile function)(void *) = repeat;;)
        function(NULL);
}

static void spawn(void)
{
    pid_t child;
    posix_spawn(&child, "/nonexistent", NULL, NULL, (char *[]){"none", NULL}, environ);
    system("true");     // NOLINT(bugprone-command-processor)
    if (vfork() == 0) { // NOLINT(bugprone-unsafe-functions)
        execl("/nonexistent", "none", NULL);
        _exit(1);
    }
    wait(NULL);
}

#define STEP(name, action)                                                                         \
    if (strcmp(*step, name) == 0) {                                                                \
        action;                                                                                    \
        continue;                                                                                  \
    }

int main(int argc, char **argv)
{
    const struct sigaction once = {.sa_handler = announce, .sa_flags = SA_RESETHAND};
    setvbuf(stdout, NULL, _IONBF, 0);
    for (char **step = argv + 1; step < argv + argc; step++) {
        STEP("_exit", _exit(7))
        STEP("_Exit", _Exit(7))
        STEP("quick_exit", quick_exit(7))
        STEP("library_exit", library_exit())
        STEP("term", kill(getpid(), SIGTERM))
        STEP("pipe", kill(getpid(), SIGPIPE))
        STEP("nobody", setuid(65534))
        STEP("chroot", (chroot("jail"), chdir("/")))
        STEP("close-all", closefrom(3))
        STEP("umask", umask(0777))
        STEP("hup", kill(getpid(), SIGHUP))
        STEP("kill", kill(getpid(), SIGKILL))
        STEP("churn", churn())
        STEP("spin", spin())
        STEP("execv", execv(argv[0], step))
        STEP("execlp", execlp("echo", "echo", "one", "two", NULL))
        STEP("execle", execle("/bin/sh", "sh", "-c", "echo $A", NULL, (char *[]){"A=b", NULL}))
        STEP("failed-exec", execl("/nonexistent", "none", NULL))
        STEP("fork", if (fork()) wait(NULL))
        STEP("kill-child", if (fork()) wait(NULL); else raise(SIGKILL))
        STEP("split", fork())
        STEP("wait", while (wait(NULL) > 0))
        STEP("daemon", daemon(1, 1))
        STEP("spawn", spawn())
        STEP("threads", threads())
        STEP("query", query())
        STEP("handle", puts(signal(SIGTERM, announce) == SIG_DFL ? "was default" : "was other"))
        STEP("handle-once", sigaction(SIGTERM, &once, NULL))
        STEP("handle-and-raise", signal(SIGTERM, handle_and_raise))
        STEP("ignore", signal(SIGTERM, SIG_IGN))
#ifndef STATIC
        STEP("dlopen",
             module_work = dlsym(module = dlopen("./module.so", RTLD_NOW), "library_work"))
        STEP("dlclose", (module_work = NULL, dlclose(module)))
#endif
        repeat((void *)strtol(*step, NULL, 10));
    }
    return 0;
}
