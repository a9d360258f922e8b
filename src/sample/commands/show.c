/* show --sample. */
#include "base/text.h"
#include "sample/commands/view.h"
#include "sample/format/binary.h"
#include "sample/format/read.h"

#include <inttypes.h>

static void show_targets(struct view *view, struct sample_list targets)
{
    for (uint32_t i = 0; i < targets.count; i++) {
        print_char(&view->out, ' ');
        view_name(view, targets.at[i].name);
        print_char(&view->out, ':');
        print_number(&view->out, targets.at[i].count);
    }
}

static void show_vtables(struct view *view, const struct sample_function *function, uint64_t place,
                         size_t indent)
{
    struct sample_list types = list_at(&function->vtables, place);
    if (!types.count)
        return;
    print_spaces(&view->out, indent);
    print_place(&view->out, place);
    print_text(&view->out, ": vtables:");
    show_targets(view, types);
    print_text(&view->out, " \n");
}

static void show_lines(struct view *view, const struct sample_function *function, size_t indent)
{
    struct printer *out = &view->out;
    print_spaces(out, indent);
    if (!function->lines.count) {
        print_text(out, "No samples collected in the function's body\n");
        return;
    }
    print_text(out, "Samples collected in the function's body {\n");
    uint32_t next_call = 0;
    for (uint32_t i = 0; i < function->lines.count; i++) {
        const struct sample_entry *line = &function->lines.at[i];
        print_spaces(out, indent + 2);
        print_place(out, line->place);
        print_text(out, ": ");
        print_number(out, line->count);
        struct sample_list calls =
            targets_by_count(&function->calls, &next_call, line->place, &view->scratch);
        if (calls.count) {
            print_text(out, ", calls:");
            show_targets(view, calls);
        }
        print_char(out, '\n');
        if (function->vtables.count)
            show_vtables(view, function, line->place, indent + 2);
    }
    print_spaces(out, indent);
    print_text(out, "}\n");
}

static void show_function(struct view *view, const struct sample_function *function, size_t indent)
{
    struct printer *out = &view->out;
    const struct sample_list *inlinees = &function->inlinees;
    view_name(view, function->name);
    print_text(out, ": ");
    if (function->checksum) {
        print_text(out, "CFG checksum ");
        print_number(out, function->checksum);
        print_char(out, '\n');
    }
    print_number(out, function->total);
    print_text(out, ", ");
    print_number(out, function->head);
    print_text(out, ", ");
    print_number(out, function->lines.count);
    print_text(out, " sampled lines\n");
    show_lines(view, function, indent);
    print_spaces(out, indent);
    if (!inlinees->count) {
        print_text(out, "No inlined callsites in this function\n");
        return;
    }
    print_text(out, "Samples collected in inlined callsites {\n");
    for (uint32_t i = 0; i < inlinees->count; i++) {
        uint64_t place = inlinees->at[i].place;
        print_spaces(out, indent + 2);
        print_place(out, place);
        print_text(out, ": inlined callee: ");
        show_function(view, inlinees->at[i].callee, indent + 4);
        if (function->vtables.count &&
            (i + 1 == inlinees->count || inlinees->at[i + 1].place != place))
            show_vtables(view, function, place, indent + 2);
    }
    print_spaces(out, indent);
    print_text(out, "}\n");
}

static void show_functions(struct view *view, const struct sample_profile *profile,
                           const char *wanted)
{
    for (size_t i = 0; !wanted && i < profile->functions.count; i++) {
        print_text(&view->out, "Function: ");
        show_function(view, profile->functions.at[i], 0);
    }
    if (wanted) {
        struct sample_function absent = {.name = &(struct sample_name){.text = ""}};
        const struct sample_function *function = sample_find(profile, wanted, strlen(wanted));
        print_text(&view->out, "Function: ");
        show_function(view, function ? function : &absent, 0);
    }
}

static void show_symbols(struct view *view, struct sample_profile *profile)
{
    print_text(&view->out, "======== Dump profile symbol list ========\n");
    vec_sort(&profile->symbols, name_order);
    for (size_t i = 0; i < profile->symbols.count; i++) {
        view_name(view, profile->symbols.at[i]);
        print_char(&view->out, '\n');
    }
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? part * 100.0 / whole : 0;
}

static void show_hot_functions(struct view *view, const struct sample_profile *profile,
                               uint64_t threshold, uint64_t limit)
{
    enum { MAX_COLUMN = 24, ENTRY_COLUMN = 42, NAME_COLUMN = 58 };
    size_t count = profile->functions.count;
    uint64_t *maxima = xcalloc(count, sizeof *maxima), total = 0, hot_total = 0, hot = 0;
    for (size_t i = 0; i < count; i++) {
        maxima[i] = function_figures(profile->functions.at[i], threshold).max;
        total += profile->functions.at[i]->total;
        hot_total += maxima[i] >= threshold ? profile->functions.at[i]->total : 0;
        hot += maxima[i] >= threshold;
    }
    print_format(&view->out,
                 "%" PRIu64 " out of %zu functions with profile (%.2f%%) are considered hot "
                 "functions (max sample >= %" PRIu64 ").\n%" PRIu64 " out of %" PRIu64
                 " profile counts (%.2f%%) are from hot functions.\n"
                 " Total sample (%%)       Max sample        Entry sample    Function name\n",
                 hot, count, percent(hot, count), threshold, hot_total, total,
                 percent(hot_total, total));
    for (size_t i = 0, shown = 0; i < count && (!limit || shown < limit); i++) {
        const struct sample_function *function = profile->functions.at[i];
        if (maxima[i] < threshold)
            continue;
        view_cell(view, 0, " %" PRIu64 " (%.2f%%)", function->total,
                  percent(function->total, total));
        view_cell(view, MAX_COLUMN, "%" PRIu64, maxima[i]);
        view_cell(view, ENTRY_COLUMN, "%" PRIu64, function_entry_count(function));
        view_cell(view, NAME_COLUMN, "%s", "");
        view_name(view, function->name);
        print_char(&view->out, '\n');
        shown++;
    }
    free(maxima);
}

static const char *section_name(uint64_t type)
{
    static const char *const names[] = {
        "InvalidSection",
        [SECTION_SUMMARY] = "ProfileSummarySection",
        [SECTION_NAMES] = "NameTableSection",
        [SECTION_SYMBOLS] = "ProfileSymbolListSection",
        [SECTION_OFFSETS] = "FuncOffsetTableSection",
        [SECTION_METADATA] = "FunctionMetadata",
        [SECTION_CONTEXTS] = "CSNameTableSection",
        [SECTION_FUNCTIONS] = "LBRProfileSection",
    };
    return type < COUNT(names) && names[type] ? names[type] : "UnknownSection";
}

static void show_section(struct printer *out, const struct section *section)
{
    static const struct {
        enum section_type type;
        uint32_t mask, value;
        const char *name;
    } flags[] = {
        {SECTION_NAMES, NAMES_FIXED_SIZE, NAMES_FIXED_SIZE, "fixlenmd5"},
        {SECTION_NAMES, NAMES_FIXED_SIZE | NAMES_MD5, NAMES_MD5, "md5"},
        {SECTION_NAMES, NAMES_UNIQUE_SUFFIX, NAMES_UNIQUE_SUFFIX, "uniq"},
        {SECTION_SUMMARY, SUMMARY_PARTIAL, SUMMARY_PARTIAL, "partial"},
        {SECTION_SUMMARY, SUMMARY_CONTEXTS, SUMMARY_CONTEXTS, "context"},
        {SECTION_SUMMARY, SUMMARY_PREINLINED, SUMMARY_PREINLINED, "preInlined"},
        {SECTION_SUMMARY, SUMMARY_FLOW_SENSITIVE, SUMMARY_FLOW_SENSITIVE, "fs-discriminator"},
        {SECTION_OFFSETS, OFFSETS_ORDERED, OFFSETS_ORDERED, "ordered"},
        {SECTION_METADATA, METADATA_CHECKSUMS, METADATA_CHECKSUMS, "probe"},
        {SECTION_METADATA, METADATA_ATTRIBUTES, METADATA_ATTRIBUTES, "attr"},
    };
    struct strings set = {0};
    if (section->common_flags & SECTION_COMPRESSED)
        strings_add(&set, "compressed");
    if (section->common_flags & SECTION_FLAT)
        strings_add(&set, "flat");
    for (size_t i = 0; i < COUNT(flags); i++)
        if (flags[i].type == section->type && (section->flags & flags[i].mask) == flags[i].value)
            strings_add(&set, flags[i].name);
    print_format(out, "%s - Offset: %" PRIu64 ", Size: %" PRIu64 ", Flags: {%s}\n",
                 section_name(section->type), section->offset, section->size,
                 strings_join(&set, ","));
}

static void show_section_table(struct printer *out, const section_table *table)
{
    uint64_t total = 0, end = 0;
    for (const struct section *section = table->at; section < table->at + table->count; section++) {
        show_section(out, section);
        total += section->size;
        end = section->offset + section->size > end ? section->offset + section->size : end;
    }
    print_format(
        out, "Header Size: %" PRIu64 "\nTotal Sections Size: %" PRIu64 "\nFile Size: %" PRIu64 "\n",
        table->at[0].offset, total, end);
}

static bool show_sections(struct view *view, const char *path)
{
    struct input input;
    if (!input_open(&input, path))
        return false;
    section_table table = {0};
    bool ok = true;
    if (!extbinary_recognised(input.bytes, input.size))
        warn("--show-sec-info-only has nothing to show: '%s' is not in the extbinary encoding",
             path);
    else if ((ok = extbinary_sections(input.bytes, input.size, &table) && input_intact(&input)))
        show_section_table(&view->out, &table);
    vec_free(&table);
    input_close(&input);
    return ok || fail_context("cannot read '%s'", path);
}

static bool show_profile(struct view *view, const struct sample_show_options *options)
{
    struct sample_profile profile = {0};
    struct sample_summary summary;
    bool hot = options->hot_functions || options->topn;
    if (options->json && options->function)
        return fail("the JSON format is supported only when all functions are to be printed");
    if (!sample_read_summarised(options->input, options->discriminator_bits, &profile,
                                hot || options->detailed_summary ? &summary : NULL))
        return false;
    sample_sort(&profile);
    if (options->json)
        view_profile_json(view, &profile);
    else
        show_functions(view, &profile, options->function);
    if (options->symbol_list)
        show_symbols(view, &profile);
    if (options->detailed_summary) {
        summary_print(&view->out, &summary.figures);
        summary_print_cutoffs(&view->out, &summary.figures, summary.cutoffs, SUMMARY_CUTOFFS);
    }
    if (hot)
        show_hot_functions(view, &profile, summary_threshold(summary.cutoffs, SUMMARY_HOT_CUTOFF),
                           options->topn);
    sample_free(&profile);
    return true;
}

bool sample_show(const struct sample_show_options *options)
{
    struct view view = {.demangle = options->demangle};
    if (!printer_open(&view.out, options->output))
        return false;
    if (options->sections_only ? show_sections(&view, options->input)
                               : show_profile(&view, options))
        return view_close(&view);
    printer_discard(&view.out);
    return false;
}
