#include "profile/commands/overlap.h"

#include "base/io/printer.h"
#include "base/system/threads.h"
#include "base/text.h"
#include "profile/read.h"
#include "profile/sites.h"

#include <inttypes.h>

/* Edge counters are measured like a fourth kind of value. */
enum { EDGES = VALUE_KINDS, MEASURES };

/* Sums of counts, or shares. `entries` counts functions, or one function's counters. */
struct tally {
    uint64_t entries;
    double of[MEASURES];
};

struct comparison {
    const struct record *function; /* NULL for the whole program */
    struct tally base, test, shared, mismatched, unique;
};

struct side {
    const char *path;
    struct profile profile;
    struct tally total;
    const char *failure;
};

struct overlap {
    const struct overlap_options *options;
    struct side sides[2];
    struct table base_names; /* made when it is first needed */
    struct comparison program;
    VEC(struct comparison) functions;
    struct printer out;
    struct buffer demangled;
};

static void add_counts(struct tally *tally, const struct record *record)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < record->counter_count; i++)
        sum += record->counters[i];
    tally->of[EDGES] += (double)sum;
    const struct site *site = record->sites;
    for (size_t kind = 0; site && kind < VALUE_KINDS; kind++) {
        sum = 0;
        for (size_t i = 0; i < record->site_counts[kind]; i++, site++)
            for (size_t j = 0; j < site->count; j++)
                sum += site->values[j].count;
        tally->of[kind] += (double)sum;
    }
}

static void read_side(void *context, size_t which, unsigned worker)
{
    (void)worker;
    struct overlap *overlap = context;
    struct side *side = &overlap->sides[which];
    if (!(which ? profile_read_verbatim : profile_read)(&side->profile, side->path)) {
        side->failure = text_format("%s", failure_text());
        return;
    }
    for (size_t i = 0; i < side->profile.records.count; i++) {
        const struct record *record = &side->profile.records.at[i];
        if (!(side->profile.flags & PROFILE_IR) ||
            record_is_context_sensitive(record) == overlap->options->context_sensitive)
            add_counts(&side->total, record);
    }
}

static inline double smaller_share(uint64_t base, uint64_t test, const struct comparison *totals,
                                   size_t measure)
{
    if (totals->base.of[measure] < 1 || totals->test.of[measure] < 1)
        return 0;
    double a = (double)base / totals->base.of[measure], b = (double)test / totals->test.of[measure];
    return a < b ? a : b;
}

static double site_overlap(const struct site *base, const struct site *test,
                           const struct comparison *totals, size_t kind)
{
    double score = 0;
    site_sort(base);
    site_sort(test);
    for (size_t i = 0, j = 0; i < base->count && j < test->count;) {
        struct value a = base->values[i], b = test->values[j];
        if (a.value == b.value)
            score += smaller_share(a.count, b.count, totals, kind);
        i += a.value <= b.value;
        j += a.value >= b.value;
    }
    return score;
}

/* The two records have the same shape. */
static void add_overlap(struct comparison *comparison, const struct record *base,
                        const struct record *test)
{
    for (size_t kind = 0, site = 0; kind < VALUE_KINDS; kind++)
        for (size_t i = 0; i < base->site_counts[kind]; i++, site++)
            comparison->shared.of[kind] +=
                site_overlap(&base->sites[site], &test->sites[site], comparison, kind);
    double score = 0;
    for (size_t i = 0; i < base->counter_count; i++)
        score += smaller_share(base->counters[i], test->counters[i], comparison, EDGES);
    comparison->shared.of[EDGES] += score;
}

static void add_share(struct tally *shares, const struct tally *function, const struct tally *total)
{
    shares->entries++;
    for (size_t i = 0; i < MEASURES; i++)
        shares->of[i] += total->of[i] >= 1 ? function->of[i] / total->of[i] : 0;
}

static bool base_has_name(struct overlap *overlap, uint64_t name_hash)
{
    if (!overlap->base_names.capacity)
        overlap->base_names =
            profile_symbols(&(struct profile){.records = overlap->sides[0].profile.records});
    return symbol_find(&overlap->base_names, name_hash);
}

static bool is_singled_out(const struct overlap_options *options, const struct record *test)
{
    return (options->function && strstr(test->name, options->function)) ||
           (options->value_cutoff != UINT64_MAX &&
            (record_is_pseudo(test) || record_hottest(test) >= options->value_cutoff));
}

static void compare_function(struct overlap *overlap, const struct record *test)
{
    struct comparison *program = &overlap->program;
    const struct record *base =
        profile_find_next(&overlap->sides[0].profile, test->name_hash, test->hash);
    struct tally counts = {0};
    add_counts(&counts, test);
    if (!base && !base_has_name(overlap, test->name_hash)) {
        add_share(&program->unique, &counts, &program->test);
    } else if (counts.of[EDGES] < 1) {
        program->shared.entries++;
    } else if (!base || base->counter_count != test->counter_count ||
               memcmp(base->site_counts, test->site_counts, sizeof base->site_counts) != 0) {
        add_share(&program->mismatched, &counts, &program->test);
    } else {
        program->shared.entries++;
        add_overlap(program, base, test);
        if (!is_singled_out(overlap->options, test))
            return;
        struct comparison function = {test, .test = counts, .shared.entries = test->counter_count};
        add_counts(&function.base, base);
        add_overlap(&function, base, test);
        vec_push(&overlap->functions, function);
    }
}

static const struct {
    size_t measure;
    const char *title, *key;
} measures[] = {
    {EDGES, "Edge", "edges"},
    {VALUE_CALL_TARGET, "IndirectCall", "call_targets"},
    {VALUE_MEMORY_SIZE, "MemOP", "memory_sizes"},
    {VALUE_VTABLE, "VTable", "vtables"},
};

static bool is_measured(const struct comparison *comparison, size_t measure)
{
    return measure == EDGES || comparison->base.of[measure] >= 1 ||
           comparison->test.of[measure] >= 1;
}

static const char *function_name(struct overlap *overlap, const struct record *record)
{
    return overlap->options->demangle
               ? name_demangle(&overlap->demangled, record->name, record->name_length)
               : record->name;
}

static void print_comparison(struct printer *out, const struct comparison *c)
{
    const char *entries = c->function ? "edge counters" : "functions";
    print_format(out, "  # of %s overlap: %" PRIu64 "\n", entries, c->shared.entries);
    if (c->mismatched.entries)
        print_format(out, "  # of %s mismatch: %" PRIu64 "\n", entries, c->mismatched.entries);
    if (c->unique.entries)
        print_format(out, "  # of %s only in test_profile: %" PRIu64 "\n", entries,
                     c->unique.entries);
    for (size_t i = 0; i < COUNT(measures); i++) {
        size_t m = measures[i].measure;
        const char *title = measures[i].title;
        if (!is_measured(c, m))
            continue;
        print_format(out, "  %s profile overlap: %.3f%%\n", title, c->shared.of[m] * 100);
        if (c->mismatched.entries)
            print_format(out, "  Mismatched count percentage (%s): %.3f%%\n", title,
                         c->mismatched.of[m] * 100);
        if (c->unique.entries)
            print_format(out, "  Percentage of %s profile only in test_profile: %.3f%%\n", title,
                         c->unique.of[m] * 100);
        print_format(out, "  %s profile base count sum: %.0f\n  %s profile test count sum: %.0f\n",
                     title, c->base.of[m], title, c->test.of[m]);
    }
}

static void print_report(struct overlap *overlap)
{
    struct printer *out = &overlap->out;
    for (size_t i = 0; i < 2; i++) {
        if (overlap->sides[i].total.of[EDGES] < 1) {
            print_format(out, "Sum of edge counts for profile %s is 0.\n", overlap->sides[i].path);
            return;
        }
    }
    for (size_t i = 0; i < overlap->functions.count; i++) {
        const struct record *function = overlap->functions.at[i].function;
        print_format(out, "Function level:\n  Function: %s (Hash=%" PRIu64 ")\n",
                     function_name(overlap, function), function->hash);
        print_comparison(out, &overlap->functions.at[i]);
    }
    print_format(
        out,
        "Profile overlap information for base_profile: %s and test_profile: %s\nProgram level:\n",
        overlap->options->base, overlap->options->test);
    print_comparison(out, &overlap->program);
}

static void print_json_measures(struct printer *out, const struct comparison *c,
                                const char *separator)
{
    for (size_t i = 0; i < COUNT(measures); i++) {
        size_t m = measures[i].measure;
        if (is_measured(c, m))
            print_format(
                out,
                "%s\"%s\": {\"overlap\": %.8f, \"mismatched\": %.8f, \"only_in_test\": %.8f, "
                "\"base_sum\": %.0f, \"test_sum\": %.0f}",
                separator, measures[i].key, c->shared.of[m], c->mismatched.of[m], c->unique.of[m],
                c->base.of[m], c->test.of[m]);
    }
}

static void print_json(struct overlap *overlap)
{
    struct printer *out = &overlap->out;
    const struct comparison *program = &overlap->program;
    for (size_t i = 0; i < 2; i++) {
        print_text(out, i ? ",\n  \"test\": " : "{\n  \"schema\": 1,\n  \"base\": ");
        print_json_string(out, overlap->sides[i].path, strlen(overlap->sides[i].path));
    }
    print_format(out,
                 ",\n  \"functions_in_both\": %" PRIu64 ",\n  \"functions_mismatched\": %" PRIu64
                 ",\n  \"functions_only_in_test\": %" PRIu64,
                 program->shared.entries, program->mismatched.entries, program->unique.entries);
    print_json_measures(out, program, ",\n  ");
    print_text(out, ",\n  \"functions\": [");
    for (size_t i = 0; i < overlap->functions.count; i++) {
        const struct record *function = overlap->functions.at[i].function;
        const char *name = function_name(overlap, function);
        print_text(out, i ? ",\n    {\"name\": " : "\n    {\"name\": ");
        print_json_string(out, name, strlen(name));
        print_format(out, ", \"hash\": \"0x%016" PRIx64 "\", \"counters\": %u", function->hash,
                     function->counter_count);
        print_json_measures(out, &overlap->functions.at[i], ", ");
        print_char(out, '}');
    }
    print_text(out, "\n  ]\n}\n");
}

bool profile_overlap(const struct overlap_options *options)
{
    struct overlap overlap = {
        options, {{.path = options->base}, {.path = options->test}}, .program = {0}};
    struct side *base = &overlap.sides[0], *test = &overlap.sides[1];
    parallel_for(2, processor_count(), read_side, &overlap);
    const char *failure = base->failure ? base->failure : test->failure;
    bool ok = failure ? fail("%s", failure) : printer_open(&overlap.out, options->output);
    if (ok) {
        overlap.program.base = base->total;
        overlap.program.test = test->total;
        for (size_t i = 0; i < test->profile.records.count; i++)
            compare_function(&overlap, &test->profile.records.at[i]);
        (options->json ? print_json : print_report)(&overlap);
    }
    profile_free(&base->profile);
    profile_free(&test->profile);
    table_free(&overlap.base_names);
    vec_free(&overlap.functions);
    buffer_free(&overlap.demangled);
    return ok && printer_close(&overlap.out, OUTPUT_CACHED);
}
