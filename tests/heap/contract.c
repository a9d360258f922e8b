/* What glibc promises of each function. This passes with glibc's allocator too. */
#include "check.h"

#include <errno.h>

static volatile size_t too_large = SIZE_MAX - 4;

static bool is_filled(const unsigned char *bytes, size_t size, unsigned char value)
{
    while (size && bytes[size - 1] == value)
        size--;
    return !size;
}

static void check_sizes(void)
{
    for (size_t size = 0; size < 3000; size++) {
        errno = EDOM;
        unsigned char *block = malloc(size), *other = malloc(size);
        CHECK(block && other && block != other && (uintptr_t)block % 16 == 0);
        CHECK(malloc_usable_size(block) >= size);
        memset(other, 2, malloc_usable_size(other));
        memset(block, 1, malloc_usable_size(block));
        CHECK(is_filled(other, size, 2));
        free(other);
        free(block);
        block = calloc(size, 1);
        CHECK(block && is_filled(block, size, 0));
        free(block);
        CHECK(errno == EDOM);
    }
    free(NULL);
    CHECK(malloc_usable_size(NULL) == 0);
}

static void check_resizing(void)
{
    for (size_t from = 1; from < 1200; from += from < 100 ? 1 : 37) {
        for (size_t to = 1; to < 1200; to += to < 100 ? 1 : 41) {
            unsigned char *block = realloc(NULL, from);
            CHECK(block);
            size_t held = malloc_usable_size(block), kept = held < to ? held : to;
            for (size_t i = 0; i < held; i++)
                block[i] = (unsigned char)(i + to);
            unsigned char *moved = realloc(block, to);
            CHECK(moved && malloc_usable_size(moved) >= to);
            for (size_t i = 0; i < kept; i++)
                CHECK(moved[i] == (unsigned char)(i + to));
            CHECK(realloc(moved, 0) == NULL);
        }
    }
}

static void check_creeping(void)
{
    unsigned char *block = NULL;
    for (size_t size = 7; size < 600000; size += 7) {
        unsigned char *moved = realloc(block, size);
        CHECK(moved && malloc_usable_size(moved) >= size);
        block = moved;
        memset(block + size - 7, 3, 7);
    }
    CHECK(is_filled(block, 599990, 3));
    free(block);
}

static void check_alignments(void)
{
    void *block = NULL;
    for (size_t alignment = sizeof block; alignment <= 8192; alignment *= 2) {
        for (size_t size = 0; size < 1100; size += 50) {
            CHECK(posix_memalign(&block, alignment, size) == 0);
            void *blocks[] = {block, memalign(alignment, size), aligned_alloc(alignment, size)};
            for (size_t i = 0; i < 3; i++) {
                CHECK(blocks[i] && (uintptr_t)blocks[i] % alignment == 0);
                CHECK(malloc_usable_size(blocks[i]) >= size);
                free(blocks[i]);
            }
        }
    }
    for (volatile size_t alignment = 0; alignment < 64; alignment++)
        if (alignment != 8 && alignment != 16 && alignment != 32)
            CHECK(posix_memalign(&block, alignment, 8) == EINVAL);
    block = valloc(10);
    CHECK(block && (uintptr_t)block % 4096 == 0);
    free(block);
}

#define CHECK_NO_MEMORY(call) (errno = 0, CHECK(!(call) && errno == ENOMEM))

static void check_failures(void)
{
    char *volatile block = strdup("kept");
    void *unset = block;
    CHECK_NO_MEMORY(malloc(too_large));
    CHECK_NO_MEMORY(calloc(too_large / 2 + 4, 2)); /* wraps to a small size */
    CHECK_NO_MEMORY(calloc(too_large, 1));
    CHECK_NO_MEMORY(realloc(block, too_large));
    CHECK_NO_MEMORY(reallocarray(block, too_large / 2 + 4, 2));
    CHECK_NO_MEMORY(memalign(64, too_large));
    CHECK(posix_memalign(&unset, 64, too_large) == ENOMEM && unset == block);
    CHECK(strcmp(block, "kept") == 0);
    free(block);
}

/* The C library grows the program's block, and the program frees the library's. */
static void check_sharing(void)
{
    char text[5000], *line = malloc(4);
    size_t size = 4;
    memset(text, 'x', sizeof text);
    FILE *stream = fmemopen(text, sizeof text, "r");
    CHECK(getline(&line, &size, stream) == sizeof text);
    fclose(stream);
    free(line);
    line = reallocarray(strdup("abc"), 100, 100);
    CHECK(line && strcmp(line, "abc") == 0);
    free(line);
}

int main(void)
{
    check_sizes();
    check_resizing();
    check_creeping();
    check_alignments();
    check_failures();
    check_sharing();
    puts(allocator_is_active() ? "active" : "aside");
    return 0;
}
