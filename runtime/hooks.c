/* The C library's functions that end a process without its destructors, change how a signal
 * would end it, or put its files out of reach.
 *
 * A dynamic program defines them itself (INTERPOSE), and so sees the calls of every library, even
 * one that is not instrumented. A static program cannot, and a library must not export them: there
 * the linker redirects the module's own calls (--wrap), from the list in src/toolchain/runtime.c.
 * All are weak, so that a project's own definitions win. */
#undef _FORTIFY_SOURCE
#include "runtime.h"

#include <alloca.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef INTERPOSE
#define HOOK(name) name
#define REAL(name) (real_##name ? real_##name : (__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define DECLARE_HOOK(name) __attribute__((weak, visibility("default"))) __typeof__(name) name;
/* dlsym() is not safe in a signal handler, so each function is looked up ahead of its use. */
#define DECLARE_REAL(name)                                                                         \
    static __typeof__(&name) real_##name;                                                          \
    __attribute__((constructor(101))) static void find_##name(void)                                \
    {                                                                                              \
        real_##name = REAL(name);                                                                  \
    }
#else
#define HOOK(name) __wrap_##name
#define REAL(name) __real_##name
#define DECLARE_HOOK(name) __attribute__((weak, visibility("hidden"))) __typeof__(name) HOOK(name);
#define DECLARE_REAL(name) __typeof__(name) REAL(name);
#endif

#define ENDING(name)                                                                               \
    DECLARE_HOOK(name)                                                                             \
    DECLARE_REAL(name)                                                                             \
    void HOOK(name)(int status)                                                                    \
    {                                                                                              \
        temper_save_all();                                                                         \
        REAL(name)(status);                                                                        \
        __builtin_unreachable();                                                                   \
    }

ENDING(_exit)
ENDING(_Exit)

/* If the call returns, counting starts again from zero. */
#define REPLACING(name, parameters, arguments)                                                     \
    DECLARE_HOOK(name)                                                                             \
    DECLARE_REAL(name)                                                                             \
    int HOOK(name) parameters                                                                      \
    {                                                                                              \
        bool locked = temper_save_all();                                                           \
        int result = REAL(name) arguments;                                                         \
        temper_carry_on(locked);                                                                   \
        return result;                                                                             \
    }

typedef char *const *words;

REPLACING(execv, (const char *path, words argv), (path, argv))
REPLACING(execvp, (const char *name, words argv), (name, argv))
REPLACING(execve, (const char *path, words argv, words env), (path, argv, env))
REPLACING(execvpe, (const char *name, words argv, words env), (name, argv, env))
REPLACING(fexecve, (int fd, words argv, words env), (fd, argv, env))
REPLACING(execveat, (int folder, const char *path, words argv, words env, int flags),
          (folder, path, argv, env, flags))

#ifdef INTERPOSE
/* Its parent half ends inside the C library. Many projects have a variable of this name, which
 * --wrap would redirect. */
REPLACING(daemon, (int keep_folder, int keep_streams), (keep_folder, keep_streams))
#endif

#define CONFINING(name, parameters, arguments)                                                     \
    DECLARE_HOOK(name)                                                                             \
    DECLARE_REAL(name)                                                                             \
    int HOOK(name) parameters                                                                      \
    {                                                                                              \
        temper_hold_all();                                                                         \
        return REAL(name) arguments;                                                               \
    }

CONFINING(chroot, (const char *path), (path))
CONFINING(setuid, (uid_t user), (user))
CONFINING(seteuid, (uid_t effective), (effective))
CONFINING(setreuid, (uid_t real, uid_t effective), (real, effective))
CONFINING(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved))

/* Copies the arguments, with the NULL that ends them, and returns how many that makes. */
static size_t gather(const char **argv, const char *first, va_list *rest)
{
    size_t count = 0;
    for (const char *word = first;; word = va_arg(*rest, const char *)) {
        if (argv)
            argv[count] = word;
        count++;
        if (!word)
            return count;
    }
}

#define LISTING(name, call)                                                                        \
    DECLARE_HOOK(name)                                                                             \
    int HOOK(name)(const char *path, const char *first, ...)                                       \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        size_t count = gather(NULL, first, &rest);                                                 \
        va_end(rest);                                                                              \
        void *argv = alloca(count * sizeof(char *));                                               \
        va_start(rest, first);                                                                     \
        gather(argv, first, &rest);                                                                \
        int result = call;                                                                         \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LISTING(execl, HOOK(execv)(path, argv))
LISTING(execlp, HOOK(execvp)(path, argv))
LISTING(execle, HOOK(execve)(path, argv, va_arg(rest, words)))

DECLARE_HOOK(sigaction)
DECLARE_REAL(sigaction)
int HOOK(sigaction)(int number, const struct sigaction *action, struct sigaction *old)
{
    int result = REAL(sigaction)(number, action, old);
    if (result == 0)
        temper_signal_changed(number, old);
    return result;
}

#define SETTING(name)                                                                              \
    DECLARE_HOOK(name)                                                                             \
    DECLARE_REAL(name)                                                                             \
    sighandler_t HOOK(name)(int number, sighandler_t handler)                                      \
    {                                                                                              \
        struct sigaction old = {.sa_handler = REAL(name)(number, handler)};                        \
        temper_signal_changed(number, &old);                                                       \
        return old.sa_handler;                                                                     \
    }

SETTING(signal)
SETTING(sysv_signal)
SETTING(__sysv_signal) /* what signal() means under -std=c11 */
