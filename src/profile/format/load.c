#include "profile/format/load.h"

bool profile_load(struct profile *profile, const struct input *input)
{
    enum profile_format format = profile_format_of(input);
    if (input_starts_with(input, "\x81rforpm\xff") || input_starts_with(input, "---"))
        return flags_supported(PROFILE_MEMPROF);
    if (format == FORMAT_INDEXED)
        return indexed_load(profile, input);
    if (format == FORMAT_TEXT)
        return text_load(profile, input);
    if (format == FORMAT_EMPTY)
        return fail("the file is empty");
    return fail("it is not an instrumentation profile (a sample profile needs --sample)");
}
