/* A module's life: joining the others of its process, forking, and unloading.
 *
 * Version scripts and RTLD_LOCAL hide symbols, so modules find each other by an ELF note. */
#include "runtime.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define QUOTE(text) #text
#define EXPANDED(macro) QUOTE(macro)

int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void), void *owner);
int __cxa_at_quick_exit(void (*handler)(void *), void *owner);
void __cxa_finalize(void *owner);

/* atexit() needs it, and a library that a bare `ld` links has no start files to define it. */
__attribute__((weak, visibility("hidden"))) void *__dso_handle = &__dso_handle;

static bool is_program;

__attribute__((used)) struct module temper_module = {
    .save = temper_output_save,
    .forget = temper_output_forget,
    .hold = temper_folder_hold,
    .stand_in = temper_stand_in,
};

struct note {
    ElfW(Nhdr) header;
    char name[8];
    int32_t module; /* its distance from this field */
};

__asm__(".pushsection .note.temper, \"a\", %note\n"
        ".balign 4\n"
        ".long 7, 4, " EXPANDED(RUNTIME_VERSION) "\n"
                                                 ".asciz \"temper\"\n"
                                                 ".balign 4\n"
                                                 ".long temper_module - .\n"
                                                 ".popsection");

static struct module *module_in_notes(char *notes, size_t size, size_t alignment)
{
    size_t mask = alignment == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(struct note) <= size;) {
        struct note *note = (struct note *)(notes + at);
        if (note->header.n_type == RUNTIME_VERSION && note->header.n_namesz == sizeof "temper" &&
            memcmp(note->name, "temper", sizeof "temper") == 0)
            return (struct module *)((char *)&note->module + note->module);
        at = (at + sizeof note->header + note->header.n_namesz + mask) & ~mask;
        at = (at + note->header.n_descsz + mask) & ~mask;
    }
    return NULL;
}

struct search {
    struct shared *shared;
    size_t objects;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_NOTE)
            continue;
        struct module *module = module_in_notes((char *)(object->dlpi_addr + segment->p_vaddr),
                                                segment->p_memsz, segment->p_align);
        is_program |= module == &temper_module && search->objects == 0;
        if (module && module->shared)
            search->shared = module->shared;
    }
    search->objects++;
    return search->shared != NULL;
}

bool temper_active(void)
{
    return temper_module.shared && temper_module.shared->pid == getpid();
}

/* Returns false if this thread has the lock already. */
static bool lock(void)
{
    pid_t self = gettid(), holder = 0;
    while (!atomic_compare_exchange_strong(&temper_module.shared->holder, &holder, self)) {
        if (holder == self)
            return false;
        holder = 0;
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return true;
}

void temper_carry_on(bool locked)
{
    if (locked)
        temper_module.shared->holder = 0;
}

/* Runs `work` under the lock, where no signal handler or cancellation can break into it. */
static bool undisturbed(void (*work)(void))
{
    int cause = errno, cancellation;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    bool locked = lock();
    work();
    pthread_setcancelstate(cancellation, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return locked;
}

static void save_each(void)
{
    for (struct module *module = temper_module.shared->modules; module; module = module->next)
        module->save();
}

bool temper_save_all(void)
{
    return temper_active() && undisturbed(save_each);
}

static void save_at_quick_exit(void *unused)
{
    (void)unused;
    temper_save_all();
}

static void hold_each(void)
{
    for (struct module *module = temper_module.shared->modules; module; module = module->next)
        module->hold();
}

void temper_hold_all(void)
{
    if (temper_active())
        temper_carry_on(undisturbed(hold_each));
}

/* Every module registers this, and the first to run starts them all from zero. */
static void enter_child(void)
{
    struct shared *shared = temper_module.shared;
    if (!temper_active()) {
        for (struct module *module = shared->modules; module; module = module->next)
            module->forget();
        shared->holder = 0;
        shared->pid = getpid();
    }
    /* A library in a host without the runtime sees too few of a child's endings to promise one. */
    if (is_program)
        temper_output_announce(true);
}

static void join(void)
{
    temper_module.next = temper_module.shared->modules;
    temper_module.shared->modules = &temper_module;
}

static void leave(void)
{
    temper_output_close();
    struct module **link = &temper_module.shared->modules;
    while (*link != &temper_module)
        link = &(*link)->next;
    *link = temper_module.next;
    temper_signals_release();
}

/* The priority puts this before the module's own constructors, and unload() after its destructors
 * and exit handlers. */
__attribute__((constructor(101))) static void load(void)
{
    int cause = errno;
    struct search search = {0};
    dl_iterate_phdr(search_object, &search);
    if (!search.shared && (search.shared = temper_map_zeros(sizeof *search.shared)))
        search.shared->pid = getpid();
    if (search.shared && temper_output_open()) {
        temper_module.shared = search.shared;
        temper_carry_on(undisturbed(join));
        __register_atfork(NULL, NULL, enter_child, &temper_module);
        __cxa_at_quick_exit(save_at_quick_exit, &temper_module);
        temper_signals_guard(is_program);
        if (!temper_module.next)
            temper_watch_if_go();
    }
    errno = cause;
}

__attribute__((destructor(101))) static void unload(void)
{
    if (!temper_active())
        return;
    temper_output_follow();
    temper_carry_on(undisturbed(leave));
    __cxa_finalize(&temper_module); /* drops the handlers that load() registered */
}
