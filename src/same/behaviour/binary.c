/* Binary data is compared byte by byte, apart from the surroundings of bytes that vary: a stored
 * time or address varies only in its lowest bytes from one run to the next. */
#include "base/text.h"
#include "same/behaviour/output.h"
#include "same/scan.h"

enum { SAMPLE_BYTES = 8192, FIELD_BYTES = 16 };

bool is_binary(const struct reader *reader)
{
    size_t size = 0, controls = 0;
    for (const char *at = reader->start; at < reader->end && size < SAMPLE_BYTES; at++, size++)
        controls += (uint8_t)*at < ' ' && !is_one_of(at, reader->end, "\t\n\v\f\r\a\b\033");
    return controls * 100 > size;
}

/* The last offset near this one at which the baseline's runs disagree, plus 1; or 0. */
static size_t variation_near(const struct runs *runs, size_t offset, size_t size)
{
    size_t from = offset > FIELD_BYTES ? offset - FIELD_BYTES : 0;
    for (size_t to = offset + FIELD_BYTES < size ? offset + FIELD_BYTES : size; to > from; to--)
        for (size_t run = 1; run < runs->baselines; run++)
            if (runs->readers[run].start[to - 1] != runs->readers[0].start[to - 1])
                return to;
    return 0;
}

struct output_verdict binary_compare(struct runs *runs, const char *name)
{
    uint64_t sizes[MAX_RUNS];
    size_t candidate = runs->baselines, equal = 0;
    for (size_t run = 0; run <= candidate; run++)
        sizes[run] = (uint64_t)(runs->readers[run].end - runs->readers[run].start);
    if (!runs_agree(runs, sizes))
        return (struct output_verdict){0};
    size_t size = sizes[0];
    if (sizes[candidate] != size)
        return (struct output_verdict){text_format("%s has %zu bytes, and the baseline's has %zu",
                                                   name, (size_t)sizes[candidate], size),
                                       true};
    for (size_t offset = 0; offset < size;) {
        for (size_t run = 0; run <= candidate; run++)
            reader_move(&runs->readers[run], runs->readers[run].start + offset);
        size_t common = readers_common(runs->readers, candidate + 1);
        equal += common;
        offset += common;
        size_t varies_to = offset < size ? variation_near(runs, offset, size) : size;
        if (!varies_to)
            return (struct output_verdict){
                text_format("byte %zu of %s is 0x%02x, and the baseline's is 0x%02x", offset + 1,
                            name, (uint8_t)runs->readers[candidate].start[offset],
                            (uint8_t)runs->readers[0].start[offset]),
                true};
        offset = varies_to > offset ? varies_to : offset + 1;
    }
    return (struct output_verdict){NULL, equal > size / 2};
}
