/* Where a signal would end the process, a stand-in handler saves the counts first. The program
 * never sees it: asking for the signal's action gives the action that the program set.
 *
 * A one-shot handler (SA_RESETHAND) is called through the stand-in too, since the kernel would
 * otherwise restore the default action unseen. */
#include "runtime.h"

#include <pthread.h>
#include <unistd.h>

/* The C library's sigaction() under the name that the hooks leave alone. */
int __sigaction(int signal, const struct sigaction *action, struct sigaction *old);

static bool is_stand_in(const struct sigaction *action)
{
    const struct module *guard = temper_module.shared->guard;
    return guard && action->sa_sigaction == guard->stand_in;
}

static bool stands_in_for(int signal)
{
    struct sigaction current;
    return __sigaction(signal, NULL, &current) == 0 && is_stand_in(&current);
}

static void install(int signal, const struct module *guard)
{
    struct sigaction action = temper_module.shared->believed[signal];
    if (action.sa_handler == SIG_DFL)
        action.sa_flags = SA_RESTART;
    action.sa_flags = (int)(((unsigned)action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO);
    action.sa_sigaction = guard->stand_in;
    __sigaction(signal, &action, NULL);
}

static void end_by(int signal)
{
    bool locked = temper_save_all();
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    __sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(signal);
    temper_carry_on(locked);
}

void temper_stand_in(int signal, siginfo_t *info, void *context)
{
    struct sigaction *believed = &temper_module.shared->believed[signal], action = *believed;
    if (action.sa_handler == SIG_DFL) {
        /* Otherwise a handler is passing the signal on to the one that it replaced, which it
         * would not do for the default action. */
        if (stands_in_for(signal))
            end_by(signal);
        return;
    }
    believed->sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal, info, context);
    else
        action.sa_handler(signal);
}

void temper_signal_changed(int signal, struct sigaction *old)
{
    struct shared *shared = temper_module.shared;
    if (!shared || signal <= 0 || signal > SIGTERM || !shared->guarded[signal])
        return;
    if (old && is_stand_in(old))
        *old = shared->believed[signal];
    struct sigaction now;
    /* The default action does not end the first process of a container. */
    if (!shared->guard || !temper_active() || shared->pid == 1 ||
        __sigaction(signal, NULL, &now) != 0)
        return;
    if (now.sa_handler == SIG_DFL || (now.sa_handler != SIG_IGN && now.sa_flags & SA_RESETHAND)) {
        shared->believed[signal] = now;
        install(signal, shared->guard);
    }
}

void temper_signals_guard(bool is_program)
{
    struct shared *shared = temper_module.shared;
    if (!shared->guard)
        shared->guard = &temper_module;
    shared->guarded[SIGTERM] = true;
    /* A library cannot hide the stand-in from a host that was built without the runtime, and hosts
     * such as Python handle SIGINT only if they find the default action. */
    if (is_program)
        shared->guarded[SIGINT] = shared->guarded[SIGHUP] = shared->guarded[SIGPIPE] = true;
    for (int signal = 1; signal <= SIGTERM; signal++)
        temper_signal_changed(signal, NULL);
}

void temper_signals_release(void)
{
    struct shared *shared = temper_module.shared;
    if (shared->guard != &temper_module)
        return;
    for (int signal = 1; signal <= SIGTERM; signal++) {
        if (!shared->guarded[signal] || !stands_in_for(signal))
            continue;
        if (shared->modules)
            install(signal, shared->modules);
        else
            __sigaction(signal, &shared->believed[signal], NULL);
    }
    shared->guard = shared->modules;
}
