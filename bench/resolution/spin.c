/* Takes a time that no optimiser can change. Built with clang, it is GAIN times as fast. */
#include <stdio.h>

#if defined __clang__ && defined GAIN
static const double SPEED = GAIN;
#else
static const double SPEED = 1;
#endif

int main(void)
{
    unsigned long rounds = (unsigned long)(3e7 / SPEED), value = 3;
    __asm__ volatile(".p2align 6\n1: imul %1, %1\nimul %1, %1\ndec %0\njnz 1b"
                     : "+r"(rounds), "+r"(value));
    return puts("done") < 0;
}
