/* Each function that gcc has instrumented starts by reading a thread-local variable, which in a
 * shared library on x86-64 takes a call of the loader. An ifunc resolver of another module can run
 * such a function before the loader has made those variables. The loader then answers with the
 * variable's offset from a null block, and the function gets a spare one instead.
 *
 * The library's calls come here by the name itself, which GNU ld must see to rewrite some of them.
 * The loader's function is told apart by its version. */
#include <stdint.h>

struct tls_index {
    uintptr_t module, offset;
};

#ifdef __x86_64__
void *loaders_tls_get_addr(const struct tls_index *index);
__asm__(".symver loaders_tls_get_addr, __tls_get_addr@GLIBC_2.3");

void *__tls_get_addr(const struct tls_index *index);

void *__tls_get_addr(const struct tls_index *index)
{
    static void *spare[2]; /* gcc's variable: an indirect call's target, and its counters */
    void *address = loaders_tls_get_addr(index);
    return (uintptr_t)address == index->offset ? (void *)spare : address;
}
#endif
