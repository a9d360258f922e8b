#include "toolchain/meaning/meaning.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "toolchain/meaning/interposition.h"
#include "toolchain/meaning/options.h"
#include "toolchain/meaning/preprocessed.h"
#include "toolchain/meaning/scan.h"

#include <string.h>

/* Both compilers know these, or they only tune or warn. About any other, the compilers are asked.
 */
static const char *const harmless_attributes[] = {
    // clang-format off
    "abi_tag", "access", "alias", "aligned", "alloc_align", "alloc_size", "always_inline",
    "artificial", "assume", "assume_aligned", "cleanup", "cold", "const", "constructor",
    "counted_by", "deprecated", "designated_init", "destructor", "error", "expected_throw",
    "externally_visible", "fallthrough", "fd_arg*", "flag_enum", "flatten", "format", "format_arg",
    "gnu_inline", "hot", "leaf", "lifetimebound", "malloc", "may_alias", "mode", "no_dangling",
    "no_icf", "no_instrument_function", "no_profile_instrument_function", "no_sanitize*",
    "no_address_safety_analysis", "noclone", "nodebug", "noinline", "nonnull*", "nonstring",
    "noplt", "noreturn", "nothrow", "null_terminated_string_arg", "packed", "pure",
    "returns_nonnull", "returns_twice", "section", "sentinel", "simd", "tainted_args", "target",
    "tls_model", "transparent_union", "unavailable", "unused", "used", "vector_size", "visibility",
    "warn_*", "warning", "weak", "weakref", "diagnose_if", "preferred_name", "*capability*",
    "*guarded_by", "*lock*", "no_thread_safety_analysis", NULL,
    // clang-format on
};

/* The pragmas of each compiler that the other treats otherwise, and that do more than tune or warn.
 */
static const char *const *const own_pragmas[] = {
    [COMPILER_GCC] = LIST("scalar_storage_order *", "GCC target", "STDC FP_CONTRACT"),
    [COMPILER_CLANG] =
        LIST("STDC *", "float_control *", "clang attribute", "clang fp", "clang section",
             "clang optimize", "ms_struct *", "options *", "align *", "comment lib*"),
};

/* Code that was never optimised may count on what the optimiser assumes does not happen. */
static const char *const forgiving_options[] = {"-fwrapv",
                                                "-fno-strict-overflow",
                                                "-fno-strict-aliasing",
                                                "-fno-delete-null-pointer-checks",
                                                "-fno-finite-loops",
                                                NULL};

static bool switches_kind(const struct translation *translation)
{
    return translation->typed.kind != translation->staged.kind;
}

static bool clang_for_gcc(const struct translation *translation)
{
    return switches_kind(translation) && translation->typed.kind == COMPILER_GCC;
}

static const char *unknown_option(const struct cmdline *cmdline)
{
    for (size_t i = 0; i < cmdline->words.count; i++) {
        const char *word = cmdline->words.at[i];
        if (cmdline->roles[i] == WORD_OPTION && !text_matches(word, lto_options) &&
            gcc_option_fate(word) == OPTION_UNKNOWN)
            return word;
    }
    return NULL;
}

static bool names_other_processor(const struct translation *translation)
{
    const struct strings *words = &translation->cmdline->words;
    const char *own = translation->typed.target, *target = own;
    for (size_t i = 0; i < words->count; i++) {
        if (text_starts(words->at[i], "--target="))
            target = strchr(words->at[i], '=') + 1;
        else if (text_equal(words->at[i], "-target") && i + 1 < words->count)
            target = words->at[i + 1];
    }
    return strncmp(own, target, strcspn(own, "-")) != 0;
}

const char *meaning_obstacle(const struct translation *translation, const struct stage *stage)
{
    const struct cmdline *cmdline = translation->cmdline;
    bool compiles = cmdline->action != ACTION_LINK, clang = stage->compiler.kind == COMPILER_CLANG;
    if (cmdline->action == ACTION_ASSEMBLY)
        return "assembly was asked for";
    if (cmdline->instrumented)
        return OWN_PROFILE_FLAGS;
    if (cmdline_has(cmdline, LIST("-emit-llvm")))
        return "bitcode was asked for";
    if (names_other_processor(translation))
        return "it names another target";
    if (translation->cxx_driver && !stage->compiler.cxx)
        return text_format("%s has no C++ compiler", stage->compiler.name);
    if (!habits_share_target(&translation->typed, &translation->staged) &&
        (!clang || stage->runtime.count))
        return text_format("%s cannot build it for %s", stage->compiler.name,
                           translation->typed.target);
    if (compiles &&
        text_equal(cmdline_last(cmdline, LIST("-ffreestanding", "-fhosted")), "-ffreestanding"))
        return "it is freestanding";
    if (cmdline_has(cmdline, LIST("-m16")) ||
        (clang && cmdline_has(cmdline, LIST("-m32", "-mx32"))))
        return "it is for another ABI than temper's runtime";
    if (!switches_kind(translation))
        return NULL;
    /* The two compilers call different libraries. clang can link against gcc's OpenMP. */
    if (cmdline_has(cmdline, LIST("-fopenmp")) && (compiles || !clang))
        return "it uses another compiler's OpenMP library";
    if (cmdline_has(cmdline, LIST("-fsanitize=*")))
        return "it uses another compiler's sanitizers";
    /* Distributions harden their programs through these. */
    if (clang && cmdline_has(cmdline, LIST("-specs*", "--specs*")))
        return "it uses a gcc specs file";
    const char *option = clang && compiles ? unknown_option(cmdline) : NULL;
    return option ? text_format("%s does not honour %s", stage->compiler.name, option) : NULL;
}

static bool knows_attribute(const struct habits *compiler, const char *name, bool cxx)
{
    const char *folder = path_join(compiler->folder, "answers");
    const char *question = path_join(folder, "attribute.h");
    if (!path_exists(question))
        file_write_text(question, "#if __has_attribute(NAME)\nknown\n#endif\n");
    const char *answer = habits_ask(compiler, LIST("-E", "-P", text_format("-DNAME=__%s__", name),
                                                   "-x", cxx ? "c++" : "c", question));
    return strstr(answer, "known");
}

/* The first thing in the source that only the typed compiler acts on, or NULL. */
static const char *ignored_construct(const struct translation *translation, const struct scan *scan,
                                     bool cxx)
{
    for (size_t i = 0; i < scan->attributes.count; i++) {
        const char *name = scan->attributes.at[i];
        if (!text_matches(name, harmless_attributes) &&
            knows_attribute(&translation->typed, name, cxx) &&
            !knows_attribute(&translation->staged, name, cxx))
            return text_format("the attribute %s", name);
    }
    for (size_t i = 0; switches_kind(translation) && i < scan->pragmas.count; i++)
        if (text_matches(scan->pragmas.at[i], own_pragmas[translation->typed.kind]))
            return text_format("#pragma %s", scan->pragmas.at[i]);
    for (size_t i = 0; clang_for_gcc(translation) && i < scan->optimizations.count; i++) {
        const char *option = scan->optimizations.at[i];
        if (!text_matches(option, LIST("-O", "-O[1-3sgz]", "-f*unroll-loops", "-finline*",
                                       "-falign-*", "-fomit-frame-pointer")) &&
            gcc_option_fate(option) != OPTION_DROPPED)
            return text_format("optimize(\"%s\")", option);
    }
    /* gcc assumes that an operation may trap, and leaves it in place. */
    if (clang_for_gcc(translation) && scan->float_environment)
        return "gcc's care for floating-point exceptions";
    if (clang_for_gcc(translation) && scan->static_ifunc) /* clang exports it. */
        return "static on an ifunc";
    if (scan->modules && cmdline_has(translation->cmdline, gcc_module_options))
        return "the build's C++ modules";
    return NULL;
}

/* LTO does not see what assembly refers to, and drops or renames it. gcc's also drops the entries
 * of a section that only __start_NAME leads to. */
static const char *lto_obstacle(const struct scan *scan, const struct stage *stage)
{
    if (scan->top_level_asm || (scan->asm_statement && scan->marks_used))
        return "it was left out of LTO, because its assembly may name symbols";
    if (strings_has(&scan->attributes, "symver"))
        return "it was left out of LTO, because it has symbol versions";
    if (scan->names_section && stage->compiler.kind == COMPILER_GCC)
        return "it was left out of LTO, because it names sections";
    return NULL;
}

/* gcc fuses a multiplication and an addition anywhere, but not in ISO C or below -O2. Where the
 * file's target cannot fuse, nor may one that LTO inlines it into. */
static const char *contraction_flag(const struct translation *translation, const struct scan *scan,
                                    bool cxx)
{
    const struct cmdline *cmdline = translation->cmdline;
    bool can_fuse = scan->changes_target || !text_starts(translation->typed.target, "x86_64-") ||
                    cmdline_has(cmdline, LIST("-march=*", "-mfma*", "-mavx512*", "-mavx10*"));
    if (!can_fuse)
        return "-ffp-contract=off";
    if (translation->typed.kind == COMPILER_CLANG)
        return translation->typed.major >= 14 ? "-ffp-contract=on" : "-ffp-contract=off";
    const char *standard = cmdline_last(cmdline, LIST("-std=*", "--std=*", "-ansi"));
    bool iso = !cxx && *standard && !strstr(standard, "gnu");
    bool optimized =
        cmdline->optimization && !text_matches(cmdline->optimization, LIST("", "[01g]"));
    return optimized && !iso ? "-ffp-contract=fast" : "-ffp-contract=off";
}

static void carry_language(const struct translation *translation, const struct scan *scan, bool cxx,
                           struct strings *flags)
{
    const struct cmdline *cmdline = translation->cmdline;
    if (!cmdline->optimization)
        strings_extend(flags, forgiving_options);
    if ((switches_kind(translation) || !cmdline->optimization) &&
        !cmdline_has(cmdline, LIST("-Ofast", "-ffast-math", "-funsafe-math-optimizations")))
        strings_add(flags, contraction_flag(translation, scan, cxx));
    if (!clang_for_gcc(translation))
        return;
    /* dwz, which packagers run on gcc's output, cannot read clang's kind of DWARF 5. */
    strings_add(flags, "-fdebug-default-version=4");
    /* clang 18 and gcc 14 began to name templates after their constraints and parameters' types. */
    if (cxx && translation->staged.major >= 18 && translation->typed.major < 14)
        strings_add(flags, "-fclang-abi-compat=17");
    if (cxx && translation->staged.major < 19 &&
        !text_matches(cmdline_last(cmdline, LIST("-std=*", "-ansi")),
                      LIST("*98", "*03", "*11", "*0x", "-ansi")))
        strings_add(flags, "-fsized-deallocation");
}

static bool is_for_library(const struct cmdline *cmdline)
{
    const char *model =
        cmdline_last(cmdline, LIST("-fPI[CE]", "-fpi[ce]", "-fno-PI[CE]", "-fno-pi[ce]"));
    return text_matches(model, LIST("-fPIC", "-fpic"));
}

static enum interposition keep_interposition(const struct translation *translation,
                                             const struct scan *scan, bool cxx, struct stage *stage)
{
    const struct cmdline *cmdline = translation->cmdline;
    if (stage->compiler.kind == COMPILER_GCC || stage->binding == BINDING_LOCAL ||
        translation->for_program || !is_for_library(cmdline) ||
        text_starts(cmdline_last(cmdline, LIST("-f*semantic-interposition")), "-fno-"))
        return INTERPOSITION_NONE;
    if (translation->typed.kind == COMPILER_CLANG && stage->binding != BINDING_OPEN)
        return INTERPOSITION_ACROSS;
    /* A file of data needs none, and under the flag ThinLTO would never use its constants. */
    if (!cxx && !scan->defines_function && cmdline->sources.count)
        return INTERPOSITION_NONE;
    /* The flag also stops all inlining of inline functions and templates, which gcc's does not. */
    if ((cxx || scan->external_inline) && stage->compiler.major >= FIRST_CLANG_TO_PIN_FUNCTIONS)
        return INTERPOSITION_ALWAYS;
    strings_add(&stage->defaults, "-fsemantic-interposition");
    return INTERPOSITION_NONE;
}

static void put_first(struct strings *flags, struct strings first)
{
    strings_extend(&first, flags->at);
    *flags = first;
}

struct meaning meaning_of_compile(const struct translation *translation, struct stage *stage)
{
    const struct cmdline *cmdline = translation->cmdline;
    size_t input = cmdline_first_input(cmdline);
    bool cxx =
        cmdline_is_cxx(cmdline, input) || (translation->cxx_driver && !cmdline->languages[input]);
    if (stage->only_cxx_parsed && !cxx)
        stage->parsed = NULL;
    bool same_compiler = path_same_file(translation->typed.program, translation->staged.program);
    bool needs_scan = !same_compiler || stage->lto || stage->runtime.count ||
                      !cmdline->optimization || stage->binding == BINDING_OPEN;
    const char *text =
        needs_scan || stage->parsed ? preprocessed_text(translation->typed.program, cmdline) : NULL;
    struct scan scan =
        text && needs_scan ? scan_source(text) : (struct scan){.defines_function = true};
    const char *ignored = same_compiler ? NULL : ignored_construct(translation, &scan, cxx);
    if (ignored)
        return (struct meaning){
            .as_typed = text_format("%s does not honour %s", stage->compiler.name, ignored)};

    struct strings carried = {0};
    habits_carry_to_compile(&translation->typed, &translation->staged, cxx, &carried);
    carry_language(translation, &scan, cxx, &carried);
    put_first(&stage->defaults, carried);
    /* See launch/resolvers.h. The link tells by sections what a resolver calls. */
    bool has_ifunc = strings_has(&scan.attributes, "ifunc");
    if (has_ifunc)
        strings_add(&stage->compile, "-ffunction-sections");
    if (stage->runtime.count &&
        (has_ifunc || scan.top_level_asm || strings_has(&scan.attributes, "target_clones")))
        strings_extend(&stage->compile, dialect_of(stage->compiler.kind)->plain_counters);
    return (struct meaning){
        .without_lto = lto_obstacle(&scan, stage),
        .unoptimized = !cmdline->optimization && scan.asynchronous,
        .seen_by_link = cxx || has_ifunc || scan.names_section || scan.names_builtin ||
                        strings_has(&scan.attributes, "constructor") ||
                        strings_has(&scan.attributes, "destructor"),
        .for_library = is_for_library(cmdline),
        .interposition = keep_interposition(translation, &scan, cxx, stage),
        .digest = preprocessed_digest(text),
    };
}

void meaning_of_link(const struct translation *translation, struct stage *stage)
{
    const struct cmdline *cmdline = translation->cmdline;
    struct strings carried = {0};
    habits_carry_to_link(&translation->typed, &translation->staged,
                         !cmdline->shared && !cmdline->static_link, &carried, &stage->link);
    put_first(&stage->defaults, carried);
    if (clang_for_gcc(translation) && cmdline_has(cmdline, LIST("-fopenmp")))
        strings_add(&stage->link, "-fopenmp=libgomp");
}
