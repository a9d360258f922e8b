/* overlap --sample, by LLVM's measures.
 *
 * Two functions are as similar as the shares that their lines have of them, times how close their
 * own shares of the programs are. The programs' similarity is the mean of that, weighted by those
 * shares. "Overlap" compares the counts themselves: the sum of minima over the sum of maxima.
 */
#include "sample/commands/view.h"
#include "sample/format/read.h"

#include <inttypes.h>
#include <math.h>

enum { BASE, TEST, SIDES };

/* Nearer than this to 0 or 1 is rounding. */
static const double EPSILON = 0.000005;

/* Of samples, functions or lines. */
struct totals {
    uint64_t all[SIDES], unique[SIDES];
    uint64_t both, either;
};

struct comparison {
    const struct sample_name *name;
    struct totals samples;
    double similarity;
};

struct overlap {
    const struct sample_overlap_options *options;
    struct sample_profile profiles[SIDES];
    uint64_t thresholds[SIDES];
    struct totals samples, functions, hot_functions, hot_lines;
    double similarity;
    VEC(struct comparison) details;
};

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / whole : 0;
}

static void totals_add(struct totals *totals, bool in_base, bool in_test, uint64_t count)
{
    totals->both += in_base && in_test ? count : 0;
    totals->either += in_base || in_test ? count : 0;
    totals->unique[BASE] += in_base && !in_test ? count : 0;
    totals->unique[TEST] += in_test && !in_base ? count : 0;
}

static void count_hot_lines(struct overlap *overlap, const uint64_t counts[SIDES], uint64_t lines)
{
    totals_add(&overlap->hot_lines, counts[BASE] >= overlap->thresholds[BASE],
               counts[TEST] >= overlap->thresholds[TEST], lines);
}

/* Returns how much their shares differ. */
static double compare_counts(struct overlap *overlap, struct totals *samples,
                             const uint64_t counts[SIDES], uint64_t lines)
{
    int larger = counts[TEST] > counts[BASE];
    samples->either += counts[larger];
    samples->both += counts[!larger];
    count_hot_lines(overlap, counts, lines);
    return fabs(ratio(counts[BASE], samples->all[BASE]) - ratio(counts[TEST], samples->all[TEST]));
}

/* Gives the next entry of either list, and its twin in the other or NULL. */
static bool next_pair(const struct sample_list *const lists[SIDES], uint32_t next[SIDES],
                      const struct sample_entry *pair[SIDES])
{
    for (int side = 0; side < SIDES; side++)
        pair[side] = next[side] < lists[side]->count ? &lists[side]->at[next[side]] : NULL;
    int order = pair[BASE] && pair[TEST] ? entry_compare(pair[BASE], pair[TEST]) : 0;
    if (order)
        pair[order < 0 ? TEST : BASE] = NULL;
    next[BASE] += pair[BASE] != NULL;
    next[TEST] += pair[TEST] != NULL;
    return pair[BASE] || pair[TEST];
}

static double compare_lines(struct overlap *overlap, struct totals *samples,
                            const struct sample_function *base, const struct sample_function *test)
{
    const struct sample_list *lists[SIDES] = {&base->lines, &test->lines};
    const struct sample_entry *pair[SIDES];
    double difference = 0;
    for (uint32_t next[SIDES] = {0}; next_pair(lists, next, pair);) {
        uint64_t counts[SIDES] = {pair[BASE] ? pair[BASE]->count : 0,
                                  pair[TEST] ? pair[TEST]->count : 0};
        samples->unique[BASE] += pair[TEST] ? 0 : counts[BASE];
        samples->unique[TEST] += pair[BASE] ? 0 : counts[TEST];
        difference += compare_counts(overlap, samples, counts, 1);
    }
    return difference;
}

static double compare_bodies(struct overlap *overlap, struct totals *samples,
                             const struct sample_function *base, const struct sample_function *test)
{
    const struct sample_list *lists[SIDES] = {&base->inlinees, &test->inlinees};
    const struct sample_entry *pair[SIDES];
    double difference = compare_lines(overlap, samples, base, test);
    for (uint32_t next[SIDES] = {0}; next_pair(lists, next, pair);) {
        if (pair[BASE] && pair[TEST]) {
            difference += compare_bodies(overlap, samples, pair[BASE]->callee, pair[TEST]->callee);
            continue;
        }
        int side = pair[TEST] != NULL;
        struct line_figures figures =
            function_figures(pair[side]->callee, overlap->thresholds[side]);
        uint64_t counts[SIDES] = {0};
        counts[side] = figures.sum;
        samples->unique[side] += figures.sum;
        difference += compare_counts(overlap, samples, counts, figures.hot);
    }
    return difference;
}

static void compare_matched(struct overlap *overlap, struct comparison *result,
                            struct sample_function *const pair[SIDES])
{
    const uint64_t *sums = result->samples.all;
    double inner = 1 - compare_bodies(overlap, &result->samples, pair[BASE], pair[TEST]) / 2;
    double base_share = ratio(sums[BASE], overlap->samples.all[BASE]);
    double test_share = ratio(sums[TEST], overlap->samples.all[TEST]);
    result->similarity = (fabs(inner) < EPSILON ? 0 : inner) * (1 - fabs(base_share - test_share));
    overlap->similarity += result->similarity * (base_share + test_share) / 2;
    overlap->samples.both += result->samples.both;
    overlap->samples.either += result->samples.either;
}

/* One of the pair may be NULL. */
static void compare_functions(struct overlap *overlap, struct sample_function *const pair[SIDES])
{
    const struct sample_overlap_options *options = overlap->options;
    bool matched = pair[BASE] && pair[TEST], hot[SIDES];
    int present = pair[TEST] != NULL;
    struct comparison result = {.name = pair[present]->name};
    struct line_figures figures[SIDES] = {0};
    for (int side = 0; side < SIDES; side++) {
        if (pair[side])
            figures[side] = function_figures(pair[side], overlap->thresholds[side]);
        result.samples.all[side] = figures[side].sum;
        hot[side] = pair[side] && figures[side].max >= overlap->thresholds[side];
    }
    if (matched) {
        compare_matched(overlap, &result, pair);
    } else {
        result.samples.unique[present] = figures[present].sum;
        overlap->samples.either += figures[present].sum;
        count_hot_lines(overlap, result.samples.all, figures[present].hot);
    }
    overlap->samples.unique[BASE] += result.samples.unique[BASE];
    overlap->samples.unique[TEST] += result.samples.unique[TEST];
    totals_add(&overlap->functions, pair[BASE], pair[TEST], 1);
    totals_add(&overlap->hot_functions, hot[BASE], hot[TEST], 1);
    if ((pair[TEST] && figures[TEST].max >= options->value_cutoff) ||
        (matched && result.similarity < options->similarity_cutoff / 1e6) ||
        (matched && options->function && strstr(result.name->text, options->function)))
        vec_push(&overlap->details, result);
}

static int heaviest_first(const void *a, const void *b)
{
    const struct comparison *x = a, *y = b;
    if (x->samples.all[BASE] != y->samples.all[BASE])
        return x->samples.all[BASE] > y->samples.all[BASE] ? -1 : 1;
    return name_compare(x->name, y->name);
}

static void compare_profiles(struct overlap *overlap)
{
    struct sample_profile *base = &overlap->profiles[BASE], *test = &overlap->profiles[TEST];
    for (size_t i = 0; i < base->functions.count; i++)
        base->functions.at[i]->name->index = 0;
    for (size_t i = 0; i < test->functions.count; i++) {
        struct sample_function *twin = sample_find_twin(base, test->functions.at[i]->name);
        if (twin)
            twin->name->index = 1;
        compare_functions(overlap, (struct sample_function *[]){twin, test->functions.at[i]});
    }
    for (size_t i = 0; i < base->functions.count; i++)
        if (!base->functions.at[i]->name->index)
            compare_functions(overlap, (struct sample_function *[]){base->functions.at[i], NULL});
    if (fabs(overlap->similarity - 1) < EPSILON)
        overlap->similarity = 1;
    vec_sort(&overlap->details, heaviest_first);
}

static void show_totals(struct printer *out, const char *title, const char *items,
                        const struct totals *totals)
{
    print_format(out,
                 "  %s overlap: %.3f%%\n"
                 "    overlap %s: %" PRIu64 "\n"
                 "    %s unique in base profile: %" PRIu64 "\n"
                 "    %s unique in test profile: %" PRIu64 "\n",
                 title, ratio(totals->both, totals->either) * 100, items, totals->both, items,
                 totals->unique[BASE], items, totals->unique[TEST]);
}

static void show_detail(struct view *view, const struct overlap *overlap,
                        const struct comparison *detail)
{
    const struct totals *samples = &detail->samples;
    view_cell(view, 0, "%.2f%%", ratio(samples->all[BASE], overlap->samples.all[BASE]) * 100);
    view_cell(view, 15, "%.2f%%", ratio(samples->all[TEST], overlap->samples.all[TEST]) * 100);
    view_cell(view, 30, "%.2f%%", detail->similarity * 100);
    view_cell(view, 43, "%.2f%%", ratio(samples->both, samples->either) * 100);
    view_cell(view, 53, "%.2f%%", ratio(samples->unique[BASE], samples->all[BASE]) * 100);
    view_cell(view, 67, "%.2f%%", ratio(samples->unique[TEST], samples->all[TEST]) * 100);
    view_cell(view, 81, "%" PRIu64, samples->all[BASE]);
    view_cell(view, 96, "%" PRIu64, samples->all[TEST]);
    view_cell(view, 111, "%s", "");
    view_name(view, detail->name);
    print_char(&view->out, '\n');
}

static void show_text(struct view *view, const struct overlap *overlap)
{
    const struct totals *samples = &overlap->samples;
    print_format(&view->out,
                 "Profile overlap information for base_profile: %s and test_profile: %s\n"
                 "Program level:\n"
                 "  Whole program profile similarity: %.3f%%\n"
                 "  Whole program sample overlap: %.3f%%\n"
                 "    percentage of samples unique in base profile: %.3f%%\n"
                 "    percentage of samples unique in test profile: %.3f%%\n"
                 "    total samples in base profile: %" PRIu64 "\n"
                 "    total samples in test profile: %" PRIu64 "\n",
                 overlap->options->base, overlap->options->test, overlap->similarity * 100,
                 ratio(samples->both, samples->either) * 100,
                 ratio(samples->unique[BASE], samples->all[BASE]) * 100,
                 ratio(samples->unique[TEST], samples->all[TEST]) * 100, samples->all[BASE],
                 samples->all[TEST]);
    show_totals(&view->out, "Function", "functions", &overlap->functions);
    show_totals(&view->out, "Hot-function", "hot functions", &overlap->hot_functions);
    show_totals(&view->out, "Hot-block", "hot blocks", &overlap->hot_lines);
    if (overlap->details.count)
        print_text(&view->out, "Function-level details:\n"
                               "Base weight    Test weight    Similarity   Overlap   Base unique   "
                               "Test unique   Base samples   Test samples   Function name\n");
    for (size_t i = 0; i < overlap->details.count; i++)
        show_detail(view, overlap, &overlap->details.at[i]);
}

static void json_totals(struct printer *out, const char *key, const struct totals *totals)
{
    print_format(out,
                 "\"%s\": {\"overlap\": %.6f, \"shared\": %" PRIu64 ", \"base_unique\": %" PRIu64
                 ", \"test_unique\": %" PRIu64 "}",
                 key, ratio(totals->both, totals->either), totals->both, totals->unique[BASE],
                 totals->unique[TEST]);
}

static void json_samples(struct printer *out, const char *separator, double similarity,
                         const struct totals *samples)
{
    print_format(out,
                 "%s\"similarity\": %.6f%s\"base_samples\": %" PRIu64 "%s\"test_samples\": %" PRIu64
                 "%s",
                 separator, similarity, separator, samples->all[BASE], separator,
                 samples->all[TEST], separator);
    json_totals(out, "samples", samples);
}

static void show_json(struct view *view, const struct overlap *overlap)
{
    struct printer *out = &view->out;
    print_text(out, "{\n  \"base\": ");
    print_json_string(out, overlap->options->base, strlen(overlap->options->base));
    print_text(out, ",\n  \"test\": ");
    print_json_string(out, overlap->options->test, strlen(overlap->options->test));
    json_samples(out, ",\n  ", overlap->similarity, &overlap->samples);
    print_text(out, ",\n  ");
    json_totals(out, "functions", &overlap->functions);
    print_text(out, ",\n  ");
    json_totals(out, "hot_functions", &overlap->hot_functions);
    print_text(out, ",\n  ");
    json_totals(out, "hot_blocks", &overlap->hot_lines);
    print_text(out, ",\n  \"details\": [");
    for (size_t i = 0; i < overlap->details.count; i++) {
        const struct comparison *detail = &overlap->details.at[i];
        print_text(out, i ? ",\n    {\"name\": " : "\n    {\"name\": ");
        view_json_name(view, detail->name);
        json_samples(out, ", ", detail->similarity, &detail->samples);
        print_char(out, '}');
    }
    print_text(out, overlap->details.count ? "\n  ]\n}\n" : "]\n}\n");
}

static bool load(struct overlap *overlap, int side, const char *path)
{
    struct sample_profile *profile = &overlap->profiles[side];
    struct sample_summary summary;
    if (!sample_read_summarised(path, overlap->options->discriminator_bits, profile, &summary))
        return false;
    overlap->thresholds[side] = summary_threshold(summary.cutoffs, SUMMARY_HOT_CUTOFF);
    for (size_t i = 0; i < profile->functions.count; i++)
        overlap->samples.all[side] += function_figures(profile->functions.at[i], 0).sum;
    return true;
}

static bool report(struct overlap *overlap)
{
    const struct sample_overlap_options *options = overlap->options;
    const struct sample_profile *base = &overlap->profiles[BASE], *test = &overlap->profiles[TEST];
    if (base->traits.probes != test->traits.probes)
        return fail("cannot compare a probe-based profile with one of lines");
    if (base->traits.contexts != test->traits.contexts)
        return fail("cannot compare a context-sensitive profile with a plain one");
    sample_resolve_hashes(&overlap->profiles[BASE], test);
    sample_resolve_hashes(&overlap->profiles[TEST], base);
    struct view view = {.demangle = options->demangle};
    if (!printer_open(&view.out, options->output))
        return false;
    compare_profiles(overlap);
    if (options->json)
        show_json(&view, overlap);
    else if (overlap->samples.all[BASE] && overlap->samples.all[TEST])
        show_text(&view, overlap);
    for (int side = 0; side < SIDES && !options->json; side++)
        if (!overlap->samples.all[side])
            print_format(&view.out, "Sum of sample counts for profile %s is 0.\n",
                         side == BASE ? options->base : options->test);
    return view_close(&view);
}

bool sample_overlap(const struct sample_overlap_options *options)
{
    struct overlap overlap = {.options = options};
    bool ok = load(&overlap, BASE, options->base) && load(&overlap, TEST, options->test) &&
              report(&overlap);
    sample_free(&overlap.profiles[BASE]);
    sample_free(&overlap.profiles[TEST]);
    vec_free(&overlap.details);
    return ok;
}
