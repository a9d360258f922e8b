#include "sample/writer.h"

enum { FIRST_LLVM_WITH_VTABLES = 22 };

static int most_frequent_first(const void *a, const void *b)
{
    const struct sample_entry *x = a, *y = b;
    return x->count != y->count ? (x->count > y->count ? -1 : 1) : name_compare(x->name, y->name);
}

struct sample_list targets_by_count(const struct sample_list *list, uint32_t *next, uint64_t place,
                                    entry_vec *scratch)
{
    uint32_t first = *next;
    while (*next < list->count && list->at[*next].place == place)
        ++*next;
    uint32_t count = *next - first;
    if (count <= 1)
        return (struct sample_list){count ? list->at + first : NULL, count, 0};
    vec_reserve(scratch, count);
    memcpy(scratch->at, list->at + first, count * sizeof *scratch->at);
    qsort(scratch->at, count, sizeof *scratch->at, most_frequent_first);
    return (struct sample_list){scratch->at, count, 0};
}

static void mark_names(const struct sample_function *function, bool vtables)
{
    function->name->index = 1;
    for (uint32_t i = 0; i < function->name->frame_count; i++)
        function->name->frames[i].name->index = 1;
    for (uint32_t i = 0; i < function->calls.count; i++)
        function->calls.at[i].name->index = 1;
    for (uint32_t i = 0; vtables && i < function->vtables.count; i++)
        function->vtables.at[i].name->index = 1;
    for (uint32_t i = 0; i < function->inlinees.count; i++)
        mark_names(function->inlinees.at[i].callee, vtables);
}

name_vec number_names(struct sample_profile *profile, bool vtables)
{
    for (size_t i = 0; i < profile->names.count; i++)
        profile->names.at[i]->index = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        mark_names(profile->functions.at[i], vtables);
    name_vec used = {0};
    for (size_t i = 0; i < profile->names.count; i++)
        if (profile->names.at[i]->index && !profile->names.at[i]->frames)
            vec_push(&used, profile->names.at[i]);
    vec_sort(&used, name_order);
    for (size_t i = 0; i < used.count; i++)
        used.at[i]->index = i;
    return used;
}

static bool has_vtables(const struct sample_function *function)
{
    for (uint32_t i = 0; i < function->inlinees.count; i++)
        if (has_vtables(function->inlinees.at[i].callee))
            return true;
    return function->vtables.count;
}

static bool keeps_vtables(const struct sample_format *format)
{
    return (!format->llvm || format->llvm >= FIRST_LLVM_WITH_VTABLES) &&
           (format->encoding == SAMPLE_TEXT ||
            (format->encoding == SAMPLE_EXTBINARY && format->vtables));
}

static void warn_of_losses(const struct sample_profile *profile, const struct sample_format *format)
{
    bool extensible = format->encoding == SAMPLE_EXTBINARY;
    if (!extensible && profile->symbols.count)
        warn("the symbol list is left out: only --extbinary holds one");
    if (!extensible && profile->traits.partial)
        warn("the profile is not marked as partial: only --extbinary can say so");
    if (!extensible && format->compress)
        warn("--compress-all-sections has no effect without --extbinary");
    if (!extensible && format->md5)
        warn("--use-md5 has no effect without --extbinary");
    if (!extensible && format->encoding != SAMPLE_TEXT && format->split_layout)
        warn("--split-layout has no effect without --extbinary or --text");
    if (!extensible && profile->hashed_names.count && format->encoding != SAMPLE_TEXT)
        warn("hashed names match no function in this encoding: use --extbinary");
    for (size_t i = 0; !keeps_vtables(format) && i < profile->functions.count; i++) {
        if (has_vtables(profile->functions.at[i])) {
            warn("vtable counts are left out: they need LLVM %d, and --text or "
                 "--extbinary-write-vtable-type-prof",
                 FIRST_LLVM_WITH_VTABLES);
            break;
        }
    }
}

static bool encode(struct printer *out, struct sample_profile *profile,
                   const struct sample_format *wanted)
{
    struct sample_format actual = *wanted, *format = &actual;
    actual.vtables = keeps_vtables(wanted);
    sample_sort(profile);
    if (format->encoding == SAMPLE_TEXT) {
        text_write(out, profile, format);
        return true;
    }
    if (format->encoding != SAMPLE_EXTBINARY &&
        (profile->traits.contexts || profile->traits.probes))
        return fail("only --extbinary and --text can hold %s",
                    profile->traits.contexts ? "calling contexts" : "pseudo-probes");
    if (format->encoding == SAMPLE_GCOV)
        return gcov_write(out, profile, format);
    return binary_write(out, profile, format);
}

bool sample_measure(struct sample_profile *profile, const struct sample_format *format,
                    uint64_t *size)
{
    struct printer out;
    if (!printer_open(&out, "/dev/null"))
        return false;
    bool ok = encode(&out, profile, format);
    *size = printer_total(&out);
    printer_discard(&out);
    return ok;
}

bool sample_write(struct sample_profile *profile, const struct sample_format *format,
                  const char *path)
{
    struct printer out;
    if (!printer_open(&out, path))
        return false;
    if (!encode(&out, profile, format)) {
        printer_discard(&out);
        return fail_context("cannot write '%s'", path);
    }
    if (!printer_close(&out, OUTPUT_CACHED))
        return false;
    warn_of_losses(profile, format);
    return true;
}
