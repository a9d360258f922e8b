#include "sample/format/read.h"

#include "base/io/input.h"

bool reader_parse(struct sample_reader *reader, const uint8_t *bytes, size_t size)
{
    if (size >= 8 && memcmp(bytes + 2, "prof", 4) == 0 && (bytes[0] | bytes[7]) == 0xff)
        return fail("this is an instrumentation profile, not a sample profile");
    if (size >= 8 && memcmp(bytes, "PERFILE2", 8) == 0) {
        fail("this is a perf recording, not a sample profile");
        return fail_hint("convert it with 'temper sample --perf-data'");
    }
    if (binary_recognised(bytes, size))
        return binary_parse(reader, bytes, size);
    if (gcov_recognised(bytes, size))
        return gcov_parse(reader, bytes, size);
    return text_parse(reader, bytes, size);
}

bool reader_read(struct sample_reader *reader, const char *path)
{
    struct input input;
    if (!input_open(&input, path))
        return false;
    bool parsed = reader_parse(reader, input.bytes, input.size);
    bool ok = input_intact(&input) && parsed;
    input_close(&input);
    return ok || fail_context("cannot read '%s'", path);
}

bool sample_read_summarised(const char *path, unsigned discriminator_bits,
                            struct sample_profile *profile, struct sample_summary *summary)
{
    struct sample_reader reader = {.profile = profile, .discriminator_bits = discriminator_bits};
    bool ok = reader_read(&reader, path);
    if (ok)
        reader_deliver(&reader, 1, path);
    if (ok && summary)
        *summary = reader.has_summary ? reader.summary : sample_summarise(profile);
    reader_free(&reader);
    return ok;
}

bool sample_read(const char *path, struct sample_profile *profile)
{
    return sample_read_summarised(path, 0, profile, NULL);
}
