#include "recipe/match.h"

#include "base/map.h"
#include "profile/names.h"
#include "profile/read.h"
#include "recipe/short_profile.h"
#include "sample/step.h"
#include "toolchain/profiles/census.h"
#include "toolchain/profiles/gcov.h"

#include <string.h>

enum { MOST_NAMED = 5 };

struct tally {
    struct map built;
    double matched, total;
    struct strings drifted;
};

static bool is_sampled(const struct recipe *recipe)
{
    return recipe_step_of(recipe, ROLE_PROFILE)->training == TRAINING_SAMPLES;
}

void match_prepare(const struct recipe *recipe, struct stage *stage)
{
    if (!is_sampled(recipe))
        census_enable(stage, recipe_has(recipe, step_find("fe-pgo")));
}

/* Returns whether the function matches. */
static bool count(struct tally *tally, const char *key, uint64_t counts)
{
    bool matches = map_get(&tally->built, key, strlen(key)) != NULL;
    tally->total += (double)counts;
    tally->matched += matches ? (double)counts : 0;
    return matches;
}

struct drift {
    const char *name;
    uint64_t counts;
};

static int by_falling_counts(const void *left, const void *right)
{
    const struct drift *a = left, *b = right;
    return a->counts != b->counts ? (a->counts < b->counts ? 1 : -1) : strcmp(a->name, b->name);
}

static bool count_clang(struct tally *tally, const char *path)
{
    struct profile profile = {0};
    VEC(struct drift) drifts = {0};
    bool ok = profile_read(&profile, path);
    for (size_t i = 0; ok && i < profile.records.count; i++) {
        const struct record *record = &profile.records.at[i];
        if (profile.flags & PROFILE_IR && record_is_context_sensitive(record))
            continue;
        uint64_t counts = record_total(record);
        const char *key = census_key(record->name_hash, record->hash);
        if (!map_get(&tally->built, key, strlen(key)))
            key = census_key_by_name(short_profile_name(record->name), record->hash);
        if (!count(tally, key, counts) && counts)
            vec_push(&drifts, (struct drift){name_without_file(record->name), counts});
    }
    vec_sort(&drifts, by_falling_counts);
    struct buffer text = {0};
    for (size_t i = 0; i < drifts.count && i < MOST_NAMED; i++) {
        const struct drift *drift = &drifts.at[i];
        strings_add(&tally->drifted,
                    text_format("%s (%.1f%%)",
                                name_demangle(&text, drift->name, strlen(drift->name)),
                                (double)drift->counts * 100 / tally->total));
    }
    buffer_free(&text);
    vec_free(&drifts);
    profile_free(&profile);
    return ok;
}

static bool count_gcc(struct tally *tally, const char *folder)
{
    gcov_functions functions = {0};
    bool ok = gcov_read_folder(folder, &functions);
    for (size_t i = 0; i < functions.count; i++)
        count(tally, census_key(functions.at[i].identifier, functions.at[i].checksum),
              functions.at[i].count);
    vec_free(&functions);
    return ok;
}

bool match_measure(const struct recipe *recipe, const struct step_context *context,
                   const struct journal *journal, struct match *match)
{
    *match = (struct match){0};
    if (is_sampled(recipe))
        return sample_match(context->profile, context->root, &match->share);
    struct tally tally = {0};
    for (size_t i = 0; i < journal->census.count; i++)
        map_put(&tally.built, journal->census.at[i], strlen(journal->census.at[i]));
    bool ok =
        (recipe->compiler.kind == COMPILER_GCC ? count_gcc : count_clang)(&tally, context->profile);
    map_free(&tally.built);
    match->drifted = tally.drifted;
    match->share = tally.total > 0 ? tally.matched / tally.total : 0;
    return ok;
}
