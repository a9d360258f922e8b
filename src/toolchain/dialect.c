#include "toolchain/dialect.h"

static const struct dialect dialects[] = {
    [COMPILER_CLANG] =
        {
            .lto = {[LTO_THIN] = "-flto=thin", [LTO_FULL] = "-flto=full"},
            .first_with_fat_objects = 18,
            .smallest = "-Oz",
            .plain_counters = LIST("-mllvm", "-disable-vp"),
            .signature = "clang version",
            .counter_symbol = "__llvm_profile_",
        },
    [COMPILER_GCC] =
        {
            .lto = {[LTO_THIN] = "-flto=auto", [LTO_FULL] = "-flto"},
            .lto_link = {[LTO_FULL] = "-flto-partition=one"},
            .first_with_fat_objects = OLDEST_GCC,
            .smallest = "-Os",
            .plain_counters = LIST("-fno-profile-values", "-fno-vpt"),
            .signature = "GCC: (",
            .counter_symbol = "__gcov_",
        },
};

const struct dialect *dialect_of(enum compiler_kind kind)
{
    return &dialects[kind];
}
