#include "toolchain/meaning/options.h"

#include "base/text.h"

/* Both tables have what follows "-f" or "-fno-". */
static const char *const shared[] = {
    // clang-format off
    "PIC", "pic", "PIE", "pie", "plt", "common", "direct-access-external-data",
    "semantic-interposition", "visibility*", "tls-model=*", "use-ld=*", "use-init-array",
    "use-cxa-atexit", "function-sections", "data-sections", "zero-initialized-in-bss",
    "merge-all-constants", "ident", "builtin", "builtin-*", "hosted", "freestanding", "asm",
    "gnu-keywords", "gnu89-inline", "ms-extensions", "permissive", "dollars-in-identifiers",
    "extended-identifiers", "input-charset=*", "exec-charset=*", "lax-vector-conversions",
    "signed-char", "unsigned-char", "short-enums", "short-wchar", "pack-struct*", "strict-aliasing",
    "strict-overflow", "strict-enums", "strict-flex-arrays*", "wrapv", "wrapv-pointer", "trapv",
    "delete-null-pointer-checks", "finite-loops", "exceptions", "rtti", "threadsafe-statics",
    "operator-names", "access-control", "elide-constructors", "char8_t", "coroutines",
    "sized-deallocation", "aligned-new*", "template-depth*", "template-backtrace-limit=*",
    "constexpr-depth=*", "fast-math", "math-errno", "finite-math-only", "associative-math",
    "reciprocal-math", "signed-zeros", "trapping-math", "rounding-math",
    "unsafe-math-optimizations", "fp-contract=*", "stack-protector*", "stack-clash-protection",
    "cf-protection*", "zero-call-used-regs=*", "trivial-auto-var-init=*", "omit-frame-pointer",
    "unwind-tables", "asynchronous-unwind-tables", "split-stack", "instrument-functions",
    "patchable-function-entry=*", "sanitize*", "openmp", "openmp-simd", "inline",
    "inline-functions", "jump-tables", "optimize-sibling-calls", "unroll-loops", "align-functions",
    "align-functions=*", "align-loops=*", "file-prefix-map=*", "debug-prefix-map=*",
    "macro-prefix-map=*", "debug-types-section", "record-gcc-switches", "stack-usage",
    "diagnostics-color*", "diagnostics-show-option", "message-length=*", "show-column", NULL,
    // clang-format on
};

static const char *const tuning[] = {
    // clang-format off
    "tree-*", "ipa-*", "gcse*", "graphite*", "loop-*", "sched*", "sel-sched*",
    "selective-scheduling*", "modulo-sched*", "reorder-*", "vect-cost-model*", "simd-cost-model=*",
    "ira-*", "lra-*", "align-*", "inline-*", "early-inlining", "indirect-inlining",
    "partial-inlining", "devirtualize*", "crossjumping", "code-hoisting", "conserve-stack",
    "caller-saves", "cprop-registers", "cse-*", "rerun-cse-after-loop", "dce", "dse", "defer-pop",
    "expensive-optimizations", "force-addr", "forward-propagate", "function-cse",
    "guess-branch-probability", "branch-count-reg", "hoist-adjacent-loads", "if-conversion*",
    "isolate-erroneous-paths-*", "ivopts", "lifetime-dse*", "move-loop-*", "optimize-strlen",
    "peel-loops", "peephole*", "predictive-commoning", "prefetch-loop-arrays",
    "printf-return-value", "ree", "regmove", "rename-registers", "shrink-wrap*",
    "split-ivs-in-unroller", "split-loops", "split-paths", "split-wide-types*", "ssa-*",
    "auto-inc-dec", "bit-tests", "combine-stack-adjustments", "compare-elim", "fold-simple-inlines",
    "limit-function-alignment", "live-range-shrinkage", "section-anchors", "vpt", "stdarg-opt",
    "store-merging", "strength-reduce", "thread-jumps", "tracer", "unit-at-a-time",
    "unroll-all-loops", "unswitch-loops", "variable-expansion-in-unroller",
    "version-loops-for-strides", "web", "allow-store-data-races", "declone-ctor-dtor",
    "profile-correction", "profile-partial-training", "profile-reorder-functions", "random-seed=*",
    "excess-precision=*", "var-tracking*", "eliminate-unused-debug-*", "emit-class-debug-always",
    "merge-debug-strings", "dwarf2-cfi-asm", "working-directory", "canonical-system-headers",
    "canon-prefix-map", "pch-deps", "pch-preprocess", "concepts", "concepts-diagnostics-depth=*",
    "constexpr-*-limit=*", "constexpr-cache-depth=*", "nonansi-builtins", "use-linker-plugin",
    "diagnostics-*", "analyzer*", "opt-info*", "max-errors=*", "tabstop=*",
    "track-macro-expansion*", "pretty-templates", "elide-type", "verbose-asm", "time-report*",
    "mem-report", "gnu-unique", "merge-constants", NULL,
    // clang-format on
};

/* These ask for what clang does in any case. */
static const char *const defaults[] = {
    // clang-format off
    "-fno-stack-check", "-fstack-check=no", "-fno-non-call-exceptions", "-fno-float-store",
    "-fno-signaling-nans", "-fno-single-precision-constant", "-fno-cx-limited-range",
    "-fno-check-new", "-fno-keep-inline-functions", "-ftoplevel-reorder", "-fsigned-bitfields",
    "-fimplicit-templates", "-faggressive-loop-optimizations", NULL,
    // clang-format on
};

/* The first keeps a program's own memcpy() from calling itself. */
static const char *const meaningful[] = {"-fno-tree-loop-distribute-patterns",
                                         "-ftree-parallelize-loops=*",
                                         "-specs*",
                                         "--specs*",
                                         "-A*",
                                         "-imultilib",
                                         "-mabi=ms",
                                         "-mrecip*",
                                         "-mno-ieee-fp",
                                         NULL};

const char *const gcc_module_options[] = {"-fmodules-ts", "-fmodules", "-fmodule-mapper=*",
                                          "-fdeps-*", NULL};

enum option_fate gcc_option_fate(const char *option)
{
    if (text_matches(option, meaningful))
        return OPTION_UNKNOWN;
    const char *name = text_after(option, "-f");
    if (!name) /* Bazel gives this one to every link. */
        return text_equal(option, "-pass-exit-codes") ? OPTION_DROPPED : OPTION_PASSED;
    name += text_starts(name, "no-") ? 3 : 0;
    if (text_matches(name, shared))
        return OPTION_PASSED;
    return text_matches(name, tuning) || text_matches(option, defaults) ||
                   text_matches(option, gcc_module_options)
               ? OPTION_DROPPED
               : OPTION_UNKNOWN;
}
