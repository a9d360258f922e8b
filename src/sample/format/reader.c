#include "sample/format/reader.h"

#include "base/diag.h"

#include <string.h>

enum { LONGEST_CONTEXT = 1 << 20 };

struct sample_function *reader_find(const struct sample_reader *reader,
                                    const struct sample_name *name)
{
    /* The index may be left over from another use, so the function confirms it. */
    if (name->index < reader->functions.count && reader->functions.at[name->index]->name == name)
        return reader->functions.at[name->index];
    return NULL;
}

void reader_add(struct sample_reader *reader, struct sample_function *function)
{
    struct sample_function *earlier = reader_find(reader, function->name);
    if (!earlier) {
        function->name->index = reader->functions.count;
        vec_push(&reader->functions, function);
        return;
    }
    if (!function->checksum)
        function->checksum = earlier->checksum;
    reader->trouble |= function_add(&reader->arena, earlier, function, 1);
}

bool reader_check_depth(size_t depth)
{
    return depth <= SAMPLE_MAX_DEPTH ||
           fail("functions are nested more than %d deep", SAMPLE_MAX_DEPTH);
}

struct sample_name *reader_context(struct sample_reader *reader, const struct sample_entry *frames,
                                   size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += frames[i].name->length;
    if (!count)
        fail("a calling context is empty");
    else if (length > LONGEST_CONTEXT)
        fail("a calling context is longer than %d bytes", LONGEST_CONTEXT);
    else if (reader_check_depth(count))
        return sample_context(reader->profile, frames, count);
    return NULL;
}

static void warn_of_trouble(unsigned trouble, const char *path, const char *function)
{
    if (trouble & SAMPLE_CHECKSUM_DIFFERS)
        warn("'%s': skipped samples of %s: its checksum differs from an earlier one", path,
             function);
    if (trouble & SAMPLE_OVERFLOW)
        warn("'%s': counter overflow in %s", path, function);
}

void reader_deliver(struct sample_reader *reader, uint64_t weight, const char *path)
{
    struct sample_profile *profile = reader->profile;
    bool moving = !profile->functions.count && weight == 1;
    warn_of_trouble(reader->trouble, path, "a function that is listed twice");
    for (size_t i = 0; i < reader->functions.count; i++) {
        struct sample_function *function = reader->functions.at[i];
        if (moving) {
            function->name->function = function;
            vec_push(&profile->functions, function);
        } else {
            struct sample_function *sum = sample_function(profile, function->name);
            warn_of_trouble(function_add(&profile->arena, sum, function, weight), path,
                            function->name->text);
        }
    }
    if (moving)
        arena_adopt(&profile->arena, &reader->arena);
    for (size_t i = 0; i < reader->symbols.count; i++)
        sample_add_symbol(profile, reader->symbols.at[i]);
    profile->traits.contexts |= reader->traits.contexts;
    profile->traits.probes |= reader->traits.probes;
    profile->traits.preinlined |= reader->traits.preinlined;
    profile->traits.flow_sensitive |= reader->traits.flow_sensitive;
    if (reader->traits.gcc > profile->traits.gcc)
        profile->traits.gcc = reader->traits.gcc;
    profile->traits.partial |= reader->traits.partial;
}

void reader_free(struct sample_reader *reader)
{
    arena_free(&reader->arena);
    vec_free(&reader->functions);
    vec_free(&reader->symbols);
}
