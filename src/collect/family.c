#include "collect/family.h"

#include "base/text.h"
#include "base/units.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A file of /proc, in the family's buffer; "" if the process is gone. */
static const char *read_proc(struct family *family, pid_t pid, const char *name)
{
    char path[320];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    int fd = open(path, O_RDONLY);
    family->text.size = 0;
    if (fd >= 0) {
        buffer_read(&family->text, fd);
        close(fd);
    }
    return buffer_text(&family->text);
}

/* A process that somebody else has stopped must stay so. */
static void stop_process(struct family *family, pid_t pid)
{
    const char *name_end = strrchr(read_proc(family, pid, "stat"), ')'); /* "PID (NAME) STATE" */
    if (name_end && !text_starts(name_end, ") T") && !pid_listed(&family->stopped, pid) &&
        kill(pid, SIGSTOP) == 0)
        vec_push(&family->stopped, pid);
}

static void stop_children(struct family *family, pid_t parent)
{
    char path[300];
    size_t first = family->known.count;
    snprintf(path, sizeof path, "/proc/%d/task", parent);
    DIR *threads = opendir(path);
    for (struct dirent *thread; threads && (thread = readdir(threads));) {
        snprintf(path, sizeof path, "task/%s/children", thread->d_name);
        char *next = thread->d_name[0] == '.' ? "" : (char *)read_proc(family, parent, path);
        for (pid_t child; (child = (pid_t)strtol(next, &next, 10)) > 0;)
            if (child != getpid() && !pid_listed(&family->known, child))
                vec_push(&family->known, child);
    }
    if (threads)
        closedir(threads);
    for (size_t i = first; i < family->known.count; i++)
        stop_process(family, family->known.at[i]);
}

/* Parents stop first and go on last, so that none sees its child stopped. A process may start
 * another just as it is told to stop, hence the further passes. */
void family_stop(struct family *family)
{
    if (!family->stopped_at)
        family->stopped_at = clock_seconds();
    family->known.count = 0;
    vec_push(&family->known, family->root);
    for (size_t before = 0; before < family->known.count;) {
        before = family->known.count;
        for (size_t i = 0; i < family->known.count; i++)
            stop_children(family, family->known.at[i]);
    }
}

void family_release(struct family *family, pid_t pid)
{
    pid_list *stopped = &family->stopped;
    size_t position = pid_position(stopped, pid);
    memmove(stopped->at + position, stopped->at + position + 1,
            (--stopped->count - position) * sizeof pid);
    kill(pid, SIGCONT);
}

double family_resume(struct family *family)
{
    while (family->stopped.count)
        kill(family->stopped.at[--family->stopped.count], SIGCONT);
    double seconds = family->stopped_at ? clock_seconds() - family->stopped_at : 0;
    family->stopped_at = 0;
    return seconds;
}
