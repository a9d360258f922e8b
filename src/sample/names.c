/* The names of a sample profile, and its functions by name. */
#include "profile/names.h"
#include "base/buffer.h"
#include "base/io/printer.h"
#include "sample/edit.h"

static struct sample_name *intern(struct sample_profile *profile, struct map *names,
                                  const char *text, size_t length)
{
    union map_value *known = map_get(names, text, length);
    if (known)
        return known->pointer;
    struct sample_name *name = arena_alloc(&profile->arena, sizeof *name);
    *name = (struct sample_name){.text = arena_copy(&profile->arena, text, length),
                                 .length = (uint32_t)length};
    map_put(names, name->text, length)->pointer = name;
    vec_push(&profile->names, name);
    return name;
}

struct sample_name *sample_name(struct sample_profile *profile, const char *text, size_t length)
{
    return intern(profile, &profile->plain_names, text, length);
}

struct sample_name *sample_hashed_name(struct sample_profile *profile, uint64_t hash)
{
    char text[DECIMAL_MAX];
    struct sample_name *name =
        intern(profile, &profile->hashed_names, text, store_decimal(text, hash) - text);
    name->hash = hash;
    return name;
}

static void add_number(struct buffer *text, char before, uint64_t number)
{
    char digits[1 + DECIMAL_MAX] = {before};
    buffer_add(text, digits, store_decimal(digits + 1, number) - digits);
}

struct sample_name *sample_context(struct sample_profile *profile,
                                   const struct sample_entry *frames, size_t count)
{
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add(&text, frames[i].name->text, frames[i].name->length);
        if (i + 1 == count)
            break;
        add_number(&text, ':', place_line(frames[i].place));
        if (place_discriminator(frames[i].place))
            add_number(&text, '.', place_discriminator(frames[i].place));
        buffer_add_text(&text, " @ ");
    }
    struct sample_name *name =
        intern(profile, &profile->context_names, buffer_text(&text), text.size);
    buffer_free(&text);
    if (!name->frames) {
        struct sample_entry *copy = arena_copy(&profile->arena, frames, count * sizeof *frames);
        copy[count - 1].place = 0;
        name->frames = copy;
        name->frame_count = count;
    }
    return name;
}

void sample_add_symbol(struct sample_profile *profile, struct sample_name *name)
{
    if (!name->is_symbol)
        vec_push(&profile->symbols, name);
    name->is_symbol = true;
}

struct sample_name *name_leaf(struct sample_name *name)
{
    return name->frames ? name->frames[name->frame_count - 1].name : name;
}

uint64_t name_md5(const struct sample_name *name)
{
    return name->hash ? name->hash : name_hash(name->text, name->length);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_contexts(const struct sample_name *a, const struct sample_name *b)
{
    for (uint32_t i = 0; i < a->frame_count && i < b->frame_count; i++) {
        int order = name_compare(a->frames[i].name, b->frames[i].name);
        if (order || (order = compare_numbers(a->frames[i].place, b->frames[i].place)))
            return order;
    }
    return compare_numbers(a->frame_count, b->frame_count);
}

int name_compare(const struct sample_name *a, const struct sample_name *b)
{
    if (a == b)
        return 0;
    if (a->frames || b->frames)
        return compare_contexts(a, b);
    if (a->hash || b->hash) /* Hashes come first; 0 wraps round to the end. */
        return compare_numbers(a->hash - 1, b->hash - 1);
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : compare_numbers(a->length, b->length);
}

int name_order(const void *a, const void *b)
{
    return name_compare(*(struct sample_name *const *)a, *(struct sample_name *const *)b);
}

static struct sample_function *find_in(const struct map *names, const char *text, size_t length)
{
    union map_value *known = map_get(names, text, length);
    return known ? ((struct sample_name *)known->pointer)->function : NULL;
}

struct sample_function *sample_find(const struct sample_profile *profile, const char *name,
                                    size_t length)
{
    struct sample_function *function = find_in(&profile->plain_names, name, length);
    if (function || !profile->hashed_names.count)
        return function;
    char text[DECIMAL_MAX];
    return find_in(&profile->hashed_names, text,
                   store_decimal(text, name_hash(name, length)) - text);
}

struct sample_function *sample_find_twin(const struct sample_profile *profile,
                                         const struct sample_name *name)
{
    return find_in(name->frames ? &profile->context_names
                   : name->hash ? &profile->hashed_names
                                : &profile->plain_names,
                   name->text, name->length);
}

static int hottest_first(const void *a, const void *b)
{
    const struct sample_function *x = *(void *const *)a, *y = *(void *const *)b;
    return x->total != y->total ? compare_numbers(y->total, x->total)
                                : name_compare(x->name, y->name);
}

void sample_sort(struct sample_profile *profile)
{
    /* Files are written in this order, so there is often nothing to do. */
    for (size_t i = 1; i < profile->functions.count; i++) {
        if (hottest_first(&profile->functions.at[i - 1], &profile->functions.at[i]) > 0) {
            vec_sort(&profile->functions, hottest_first);
            return;
        }
    }
}

void sample_free(struct sample_profile *profile)
{
    vec_free(&profile->functions);
    vec_free(&profile->symbols);
    vec_free(&profile->names);
    map_free(&profile->plain_names);
    map_free(&profile->hashed_names);
    map_free(&profile->context_names);
    arena_free(&profile->arena);
    *profile = (struct sample_profile){0};
}
