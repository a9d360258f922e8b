#include "engine/progress.h"

#include "base/units.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static char activity[512];
static const char *outlook;
static char line[640]; /* the activity and the outlook */
static double started;
static bool ticking;
static pthread_t ticker;
static sem_t finished;

static void *tick(void *unused)
{
    struct timespec next;
    clock_gettime(CLOCK_REALTIME, &next);
    do {
        /* A line that wraps cannot be drawn again. */
        struct winsize size = {0};
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
        fprintf(stderr, "\r%.*s ... %.0f s", size.ws_col > 20 ? size.ws_col - 14 : 66, line,
                clock_seconds() - started);
        next.tv_sec++;
    } while (sem_timedwait(&finished, &next) != 0);
    fprintf(stderr, "\r\033[K");
    return unused;
}

void progress_begin(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(activity, sizeof activity, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, outlook ? "%s (%s)" : "%s", activity, outlook);
    started = clock_seconds();
    ticking = isatty(STDERR_FILENO) && sem_init(&finished, 0, 0) == 0 &&
              pthread_create(&ticker, NULL, tick, NULL) == 0;
    if (!ticking)
        note("%s", line);
}

void progress_end(const char *outcome)
{
    const char *duration = format_duration(clock_seconds() - started);
    if (ticking) {
        sem_post(&finished);
        pthread_join(ticker, NULL);
        fprintf(stderr, "%-60s %11s  %s\n", activity, duration, outcome ? outcome : "");
    } else {
        note("  %s in %s", outcome ? outcome : "done", duration);
    }
    ticking = false;
}

void progress_make_room(void)
{
    if (ticking)
        fputs("\r\033[K", stderr);
}

void progress_outlook(const char *text)
{
    outlook = text;
}
