/* misuse NAME: makes one mistake with the heap. All but the last two must abort. */
#include "check.h"

#include <pthread.h>

enum { MANY = 20000 };

static char *volatile blocks[MANY];

static void free_range(size_t first, size_t end, size_t stride)
{
    for (size_t i = first; i < end; i += stride)
        free(blocks[i]);
}

static void *free_first(void *unused)
{
    free(blocks[0]);
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 && allocator_is_active());
    const char *name = argv[1];
    _Alignas(16) char stack[64] = {0};
    for (size_t i = 0; i < MANY; i++)
        blocks[i] = malloc(48);

    if (strcmp(name, "twice") == 0) {
        free_range(0, 3, 1);
        free(blocks[1]);
    } else if (strcmp(name, "twice-much-later") == 0) {
        free_range(0, MANY, 2);
        free(blocks[0]);
    } else if (strcmp(name, "twice-in-empty-slab") == 0) {
        free_range(0, MANY, 1);
        free(blocks[MANY / 2]);
    } else if (strcmp(name, "twice-in-two-threads") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, free_first, NULL);
        pthread_join(thread, NULL);
        free(blocks[0]);
    } else if (strcmp(name, "twice-and-overwritten") == 0) {
        free(blocks[0]);
        memset(blocks[0], 0, 48);
        free_range(0, MANY, 2);
    } else if (strcmp(name, "twice-large") == 0) {
        blocks[0] = malloc(5000);
        free(blocks[0]);
        free(blocks[0]);
    } else if (strcmp(name, "resize-freed-large") == 0) {
        blocks[0] = malloc(5000);
        free(blocks[0]);
        blocks[0] = realloc(blocks[0], 4000);
    } else if (strcmp(name, "resize-freed") == 0) {
        free(blocks[0]);
        blocks[0] = realloc(blocks[0], 40);
    } else if (strcmp(name, "inside") == 0) {
        free(blocks[0] + 16);
    } else if (strcmp(name, "unaligned") == 0) {
        free(blocks[0] + 1);
    } else if (strcmp(name, "stack") == 0) {
        blocks[0] = stack + 16;
        free(blocks[0]);
    } else if (strcmp(name, "forged-link") == 0) {
        free_range(0, 2, 1);
        for (size_t i = 0; i < 48 / sizeof(char *); i++)
            ((char *volatile *)blocks[1])[i] = stack;
        for (size_t i = 0; i < MANY; i++)
            CHECK(malloc(48) != stack);
    } else if (strcmp(name, "data-like-a-mark") == 0) {
        free(blocks[0]);
        memcpy(stack, blocks[0], 48);
        CHECK(malloc(48) == blocks[0]);
        memcpy(blocks[0], stack, 48);
        free(blocks[0]);
    }
    return 0;
}
