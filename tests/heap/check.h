/* Shared by the programs that test the allocator from inside. */
#pragma once

#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

/* xorshift64*. The state must not be 0. */
static inline uint32_t random_below(uint64_t *state, size_t limit)
{
    *state ^= *state >> 12;
    *state ^= *state << 25;
    *state ^= *state >> 27;
    return (uint32_t)((*state * 0x2545f4914f6cdd1dULL >> 32) % limit);
}

/* glibc's smallest block holds 24 bytes. */
static inline bool allocator_is_active(void)
{
    void *block = malloc(1);
    bool active = malloc_usable_size(block) == 16;
    free(block);
    return active;
}

/* A line of /proc/self/status, such as "VmRSS:", in KiB. */
static inline long status_kib(const char *field)
{
    char text[4096] = {0};
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status && fread(text, 1, sizeof text - 1, status));
    fclose(status);
    return strtol(strstr(text, field) + strlen(field), NULL, 10);
}
