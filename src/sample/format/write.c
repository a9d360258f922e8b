#include "sample/format/write.h"

#include "sample/format/writer.h"

enum { FIRST_LLVM_WITH_VTABLES = 22 };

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
