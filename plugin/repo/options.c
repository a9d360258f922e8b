/* An option that no rule names goes into the keys as it is. That is enough for all but those that
 * name a file, print something, or add passes: clang's BackendUtil.cpp has the full list. */
#include "plugin/repo/options.h"

#include <string.h>

enum effect {
    KEYED,
    IGNORED,      /* whatever it does is in the IR by the time that keys are taken */
    IGNORED_PAIR, /* so is the word after it */
    MODULE_ONLY,  /* it steers module passes, which always run and leave their work in the IR */
    READS_FILE,   /* after the "=": the content matters, not the name */
    BARS,
};

struct rule {
    const char *pattern; /* a word, or a prefix and "*" */
    enum effect effect;
    unsigned levels;
    enum counter reason;
};

/* The first match wins. */
static const struct rule clang_rules[] = {
    {.pattern = "-D", .effect = IGNORED_PAIR},
    {.pattern = "-U", .effect = IGNORED_PAIR},
    {.pattern = "-I", .effect = IGNORED_PAIR},
    {.pattern = "-MT", .effect = IGNORED_PAIR},
    {.pattern = "-dependency-file", .effect = IGNORED_PAIR},
    {.pattern = "-dumpdir", .effect = IGNORED_PAIR},
    {.pattern = "-idirafter", .effect = IGNORED_PAIR},
    {.pattern = "-include", .effect = IGNORED_PAIR},
    {.pattern = "-iquote", .effect = IGNORED_PAIR},
    {.pattern = "-isystem", .effect = IGNORED_PAIR},
    {.pattern = "-dwarf-debug-flags", .effect = IGNORED_PAIR},
    {.pattern = "-record-command-line", .effect = IGNORED_PAIR},
    {.pattern = "-MP", .effect = IGNORED},
    {.pattern = "-sys-header-deps", .effect = IGNORED},
    {.pattern = "-fcolor-diagnostics", .effect = IGNORED},
    {.pattern = "-fcoverage-compilation-dir=*", .effect = IGNORED},
    {.pattern = "-fdebug-compilation-dir=*", .effect = IGNORED},

    {.pattern = "-fprofile-instrument-use-path=*", .effect = READS_FILE},
    {.pattern = "-fprofile-remapping-file=*", .effect = READS_FILE},
    {.pattern = "-fprofile-sample-use=*", .effect = READS_FILE},

    {"-R*", BARS, ALL_LEVELS, REASON_REPORTS},
    {"-opt-record-*", BARS, ALL_LEVELS, REASON_REPORTS},
    {"-ftime-*", BARS, ALL_LEVELS, REASON_REPORTS},
    {"-fdebug-pass-*", BARS, ALL_LEVELS, REASON_REPORTS},
    {"-mdebug-pass", BARS, ALL_LEVELS, REASON_REPORTS},
    {"-print-stats", BARS, ALL_LEVELS, REASON_REPORTS},
    {"-stats-file*", BARS, ALL_LEVELS, REASON_REPORTS},
    {"-fverify-debuginfo-*", BARS, ALL_LEVELS, REASON_REPORTS},
    {"-llvm-verify-each", BARS, ALL_LEVELS, REASON_REPORTS},
    {"-load", BARS, ALL_LEVELS, REASON_PLUGIN},
    {"-fsanitize*", BARS, ALL_LEVELS, REASON_INSTRUMENTATION},
    {"-fexperimental-sanitize-*", BARS, ALL_LEVELS, REASON_INSTRUMENTATION},
    {"-coverage-*", BARS, ALL_LEVELS, REASON_INSTRUMENTATION},
    {"-fmemory-profile*", BARS, ALL_LEVELS, REASON_INSTRUMENTATION},
    {"-fthinlto-index=*", BARS, ALL_LEVELS, REASON_OTHER_FILES},
    {"-mlink-*", BARS, ALL_LEVELS, REASON_OTHER_FILES},
    {"-stack-usage-file", BARS, LEVEL_MODULE | LEVEL_CODE, REASON_OTHER_FILES},
    {"-fbasic-block-*", BARS, LEVEL_MODULE | LEVEL_CODE, REASON_CODE_OPTION},
    {"-split-dwarf-*", BARS, LEVEL_MODULE | LEVEL_CODE, REASON_SPLIT_DWARF},
    {"-fveclib=*", BARS, ALL_LEVELS, REASON_LLVM_OPTION},
    {"-fpseudo-probe-*", BARS, LEVEL_OPTIMISER | LEVEL_CODE, REASON_CODE_OPTION},
    {"-fsplit-machine-functions", BARS, LEVEL_CODE, REASON_CODE_OPTION},
    {"-fpartition-static-data-sections", BARS, LEVEL_CODE, REASON_CODE_OPTION},
    {"-fsplit-stack", BARS, LEVEL_CODE, REASON_CODE_OPTION},
    {"-femulated-tls", BARS, LEVEL_CODE, REASON_CODE_OPTION},
    {"-fexperimental-call-graph-section", BARS, LEVEL_CODE, REASON_CODE_OPTION},
    {"-exception-model=*", BARS, LEVEL_CODE, REASON_CODE_OPTION},
    {"-fjmc", BARS, LEVEL_CODE, REASON_CODE_OPTION},
    {.pattern = "*", .effect = KEYED},
};

/* For the word after -mllvm, without its dashes. LLVM has thousands, so only these are trusted. */
static const struct rule llvm_rules[] = {
    {.pattern = "temper-profile=*", .effect = READS_FILE},
    {.pattern = "temper-callsites=*", .effect = READS_FILE},
    {.pattern = "temper-cold=*", .effect = MODULE_ONLY},
    {.pattern = "temper-memops=*", .effect = MODULE_ONLY},
    {"temper-warn-if-sparse=*", MODULE_ONLY, LEVEL_MODULE, REASON_REPORTS},
    {"temper-*", MODULE_ONLY, LEVEL_MODULE, REASON_OTHER_FILES},
    {.pattern = "do-counter-promotion*", .effect = KEYED},
    {.pattern = "static-func-full-module-prefix*", .effect = KEYED},
    {.pattern = "pgo-cold-func-opt=*", .effect = KEYED},
    {.pattern = "pgso=*", .effect = KEYED},
    {.pattern = "profile-summary-cutoff-*", .effect = KEYED},
    {.pattern = "force-attribute=*", .effect = MODULE_ONLY},
    {.pattern = "disable-vp", .effect = KEYED},
    {.pattern = "inline-threshold=*", .effect = KEYED},
    {.pattern = "inlinehint-threshold=*", .effect = KEYED},
    {.pattern = "hot-callsite-threshold=*", .effect = KEYED},
    {.pattern = "inline-cold-callsite-threshold=*", .effect = KEYED},
    {.pattern = "inline-enable-cost-benefit-analysis=*", .effect = KEYED},
    {.pattern = "vp-counters-per-site=*", .effect = KEYED},
    {.pattern = "runtime-counter-relocation*", .effect = KEYED},
    {.pattern = "instrprof-atomic-counter-update-all*", .effect = KEYED},
    {.pattern = "no-pgo-warn-mismatch*", .effect = KEYED},
    {.pattern = "sample-profile-use-profi*", .effect = KEYED},
    {.pattern = "treat-scalable-fixed-error-as-warning", .effect = KEYED},
    {.pattern = "x86-asm-syntax=*", .effect = KEYED},
    {"*", BARS, ALL_LEVELS, REASON_LLVM_OPTION},
};

static const struct rule *rule_for(const struct rule *rule, const char *word)
{
    for (;; rule++) {
        size_t length = strcspn(rule->pattern, "*");
        if (strncmp(word, rule->pattern, length) == 0 && (rule->pattern[length] || !word[length]))
            return rule;
    }
}

void options_bar(struct options *options, unsigned levels, enum counter reason)
{
    if (__builtin_popcount(levels) > __builtin_popcount(options->barred))
        options->reason = reason;
    options->barred |= levels;
}

struct options options_read(const char *const *words)
{
    struct options options = {0};
    bool object = false;
    for (; *words; words++) {
        const char *word = *words, *plugin = text_after(word, "-fpass-plugin=");
        const struct rule *rule = rule_for(clang_rules, word);
        if (text_equal(word, "-mllvm") && words[1]) {
            word = *++words;
            rule = rule_for(llvm_rules, word + strspn(word, "-"));
        }
        object |= text_equal(word, "-emit-obj");
        if (plugin) {
            /* Their builds are in the keys, so where they are installed need not be. */
            if (!text_matches(plugin, LIST("*/plugin/temper.so", "*/plugin/repo/temper-repo.so")))
                options_bar(&options, ALL_LEVELS, REASON_PLUGIN);
        } else if (rule->effect == IGNORED_PAIR) {
            /* clang leaves an empty value out of the line that it keeps. */
            words += words[1] && *words[1] != '-';
        } else if (rule->effect == READS_FILE) {
            const char *path = strchr(word, '=') + 1;
            key_add(text_starts(word, "-temper-") ? &options.module_fields : &options.fields,
                    "option", word, (size_t)(path - word));
            strings_add(&options.files, path);
        } else if (rule->effect != IGNORED) {
            key_add_text(rule->effect == MODULE_ONLY ? &options.module_fields : &options.fields,
                         "option", word);
            options_bar(&options, rule->levels, rule->reason);
        }
    }
    if (!object)
        options_bar(&options, LEVEL_MODULE | LEVEL_CODE, REASON_NOT_OBJECT);
    return options;
}
