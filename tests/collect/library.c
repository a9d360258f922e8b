/* A shared library or module with one counted function. */
#include <unistd.h>

void library_work(void);
void library_exit(void);

static volatile int sink;

__attribute__((noinline)) void library_work(void)
{
    sink = 1;
}

void library_exit(void)
{
    _exit(0);
}
