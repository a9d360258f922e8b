/* Each test calls a function as a program would, and again through the library's own address. */
#pragma once

#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY(name)                                                                              \
    ({                                                                                             \
        static void *address;                                                                      \
        (__typeof__(&name))(address ? address : (address = dlsym(RTLD_NEXT, #name)));              \
    })

/* A member function in libstdc++, as a function of that type. */
#define MEMBER(symbol, ...) ((__VA_ARGS__)dlsym(RTLD_NEXT, symbol))

/* What a call leaves, beside its result. */
struct outcome {
    uint64_t result;
    int error, exceptions;
};

#define OUTCOME(call)                                                                              \
    ({                                                                                             \
        struct outcome outcome = {0};                                                              \
        errno = EBUSY;                                                                             \
        feclearexcept(FE_ALL_EXCEPT);                                                              \
        __asm__ volatile("" ::: "memory");                                                         \
        volatile __auto_type result = (call);                                                      \
        outcome.error = errno;                                                                     \
        outcome.exceptions = fetestexcept(FE_ALL_EXCEPT);                                          \
        for (size_t i = 0; i < sizeof result; i++)                                                 \
            ((char *)&outcome.result)[i] = ((volatile char *)&result)[i];                          \
        outcome;                                                                                   \
    })

/* `ours` and `theirs` are arguments in parentheses. `input` is printed if the outcomes differ. */
#define COMPARE(name, ours, theirs, input)                                                         \
    compare(#name, OUTCOME(name ours), OUTCOME(LIBRARY(name) theirs), input)
#define SAME(name, arguments, input) COMPARE(name, arguments, arguments, input)

void compare(const char *name, struct outcome ours, struct outcome theirs, const char *input);
void expect(int condition, const char *name, const char *input);

/* Seeded. */
uint64_t random_bits(void);
unsigned below(unsigned limit);
#define ONE_OF(list) ((list)[below(sizeof(list) / sizeof *(list))])
double random_double(void);

/* A copy of the bytes that ends where readable memory does. Each `slot`, 0 or 1, holds one. */
char *at_page_end(int slot, const void *bytes, size_t size);

void test_strings(void);
void test_tables(void);
void test_std_string(void);
void test_std_searches(void);
void test_std_ctype(void);
void test_casts(void);
void test_math(void);
void test_numbers(void);
void test_multibyte(void);
void test_formats(void);
void test_streams(void);
void test_iostreams(void);
