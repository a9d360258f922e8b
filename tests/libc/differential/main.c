/* differential ROUNDS [LOCALE...]: compares each fast path with the C library, in each locale and
 * rounding mode, and prints the first difference. */
#include "check.h"

#include <locale.h>
#include <pthread.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

void expect(int condition, const char *name, const char *input)
{
    if (condition)
        return;
    dprintf(2, "%s differs on '%s'\n", name, input);
    exit(1);
}

void compare(const char *name, struct outcome ours, struct outcome theirs, const char *input)
{
    expect(ours.result == theirs.result, name, input);
    expect(ours.error == theirs.error, "errno", input);
    expect(ours.exceptions == theirs.exceptions, "an exception flag", input);
}

uint64_t random_bits(void)
{
    static uint64_t state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

unsigned below(unsigned limit)
{
    return (random_bits() >> 20) % limit;
}

double random_double(void)
{
    static const double special[] = {
        0,    1,      0.5,    2.5,   9.5,    999999.5,  0.00009999995,   1e15,
        1e22, 0x1p63, 0x1p64, 1e300, 5e-324, 0x1p-1022, __builtin_inf(), __builtin_nan("")};
    static const double tens[] = {1, 10, 100, 1e3, 1e5, 1e9, 1e15, 1e22};
    uint64_t bits = random_bits();
    double value = (double)(bits >> below(64));
    switch (below(8)) {
    case 0:
        value = ONE_OF(special);
        break;
    case 1:
        memcpy(&value, &bits, sizeof value);
        return value;
    case 2:
        value = (double)below(100000) / (double)(1U << below(20));
        break;
    case 3:
    case 4:
        value /= ONE_OF(tens);
        break;
    case 5:
        value = below(1000);
        break;
    default:
        break;
    }
    return below(4) ? value : -value;
}

char *at_page_end(int slot, const void *bytes, size_t size)
{
    static char *pages[2];
    if (!pages[slot]) {
        pages[slot] = mmap(NULL, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(pages[slot], PAGE, PROT_READ | PROT_WRITE);
    }
    return memmove(pages[slot] + PAGE - size, bytes, size);
}

static void *test_all(void *rounds)
{
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (long left = *(long *)rounds; left > 0; left--) {
        fesetround(below(4) ? FE_TONEAREST : ONE_OF(modes));
        test_strings();
        test_tables();
        test_std_string();
        test_std_searches();
        test_std_ctype();
        test_casts();
        test_math();
        test_numbers();
        test_multibyte();
        test_formats();
        test_streams();
        test_iostreams();
    }
    return NULL;
}

int main(int argc, char **argv)
{
    long rounds = strtol(argv[1], NULL, 10);
    test_all(&rounds);
    for (int i = 2; i < argc; i++) {
        locale_t own = newlocale(LC_ALL_MASK, argv[i], NULL);
        expect(own != NULL, "the list of locales", argv[i]);
        uselocale(own);
        test_all(&rounds);
        uselocale(LC_GLOBAL_LOCALE);
        freelocale(own);
        setlocale(LC_ALL, argv[i]);
        test_all(&rounds);
    }
    pthread_t thread;
    pthread_create(&thread, NULL, test_all, &rounds);
    return pthread_join(thread, NULL);
}
