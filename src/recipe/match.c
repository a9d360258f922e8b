#include "recipe/match.h"

#include "base/map.h"
#include "profile/read.h"
#include "sample/step.h"
#include "toolchain/census.h"
#include "toolchain/gcov.h"

#include <string.h>

struct tally {
    struct map built;
    double matched, total;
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

static void count(struct tally *tally, const char *key, uint64_t counts)
{
    tally->total += (double)counts;
    if (map_get(&tally->built, key, strlen(key)))
        tally->matched += (double)counts;
}

static bool count_clang(struct tally *tally, const char *path)
{
    struct profile profile = {0};
    bool ok = profile_read(&profile, path);
    for (size_t i = 0; ok && i < profile.records.count; i++) {
        const struct record *record = &profile.records.at[i];
        if (!(profile.flags & PROFILE_IR && record_is_context_sensitive(record)))
            count(tally, census_key(record->name_hash, record->hash), record_total(record));
    }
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

bool match_share(const struct recipe *recipe, const struct step_context *context,
                 const struct journal *journal, double *share)
{
    if (is_sampled(recipe))
        return sample_match(context->profile, context->root, share);
    struct tally tally = {0};
    for (size_t i = 0; i < journal->census.count; i++)
        map_put(&tally.built, journal->census.at[i], strlen(journal->census.at[i]));
    bool ok =
        (recipe->compiler.kind == COMPILER_GCC ? count_gcc : count_clang)(&tally, context->profile);
    map_free(&tally.built);
    *share = tally.total > 0 ? tally.matched / tally.total : 0;
    return ok;
}
