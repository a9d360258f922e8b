/* The object that temper links into every instrumented program and shared library, each called a
 * module. It takes over the writing of counts from clang's, gcc's or BOLT's own library, so that
 * every count is written once however the process ends.
 *
 * Apart from loading and unloading, all of it is safe in a signal handler. It exports nothing from
 * a shared library. */
#pragma once

#include "names.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* Modules built by different releases share these two structures if their versions agree. */
#define RUNTIME_VERSION 2

struct module {
    struct shared *shared; /* NULL while the module writes no profile */
    struct module *next;
    void (*save)(void);   /* writes the counts and zeroes them */
    void (*forget)(void); /* in a new child: the counts so far are the parent's to write */
    void (*hold)(void);   /* keeps its folder within reach */
    void (*stand_in)(int signal, siginfo_t *info, void *context);
};

/* One for the process. It belongs to no module, since any of them may be unloaded. */
struct shared {
    pid_t pid;            /* another pid is a child of vfork(), whose counts are its parent's */
    _Atomic pid_t holder; /* the thread that has the lock, or 0 */
    struct module *modules;
    struct module *guard;                   /* whose stand-in catches the signals */
    bool guarded[SIGTERM + 1];              /* the signals that are caught, unless handled */
    struct sigaction believed[SIGTERM + 1]; /* the program's action behind each stand-in */
};

extern struct module temper_module;

/* module.c */

/* Whether this module writes a profile, and from this process. */
bool temper_active(void);
/* Saves every module's counts, and keeps other threads from starting a file that the end of the
 * process would cut short. If the process lives on, pass the result to temper_carry_on(). */
bool temper_save_all(void);
void temper_carry_on(bool locked);
/* Call before the process changes its root or its user. */
void temper_hold_all(void);

/* clang.c, gcc.c or bolt.c */

/* Chooses the module's file. False if it has nothing to write, or nowhere. */
bool temper_output_open(void);
/* Leaves an empty file, which tells of the loss if the counts never come. */
void temper_output_announce(bool forked);
void temper_output_save(void);
void temper_output_forget(void);
/* Takes up a name that the program has set since. Not for signal handlers. */
void temper_output_follow(void);
/* The last write. */
void temper_output_close(void);

/* files.c. A `path` is changed during a call, and restored. */

/* The module's folder is the first `length` bytes of `path`, which end with a slash. */
void temper_folder_choose(const char *path, size_t length);
void temper_folder_hold(void);
/* Opens a file, making it and its folders if need be, and locks it. On -1, errno says why. */
int temper_file_open(char *path, int flags);
/* The same for a new file, whose name is made by writing PID-SERIAL and `suffix` at `end`. */
int temper_file_create(char *path, char *end, const char *suffix);
bool temper_file_remove(char *path);
/* Writes zeros if `bytes` is NULL. */
bool temper_write(int fd, const void *bytes, size_t size);
/* Prints that `path` cannot be written, with errno's text. */
void temper_complain(const char *path);
/* Returns the NUL after the digits. */
char *temper_put_number(char *text, uint64_t number);
/* NULL on failure. */
void *temper_map_zeros(size_t size);

/* signals.c */

void temper_stand_in(int signal, siginfo_t *info, void *context);
void temper_signals_guard(bool is_program);
/* Hands the signals to another module, or back to the program. */
void temper_signals_release(void);
/* Call after the program has set or asked for a signal's action. Turns `old`, which may be NULL,
 * into what the program expects, and stands in for the new action if it needs that. */
void temper_signal_changed(int signal, struct sigaction *old);

/* watcher.c */

/* Call once in a process, after the first module has joined. */
void temper_watch_if_go(void);

#pragma GCC visibility pop
