#include "profile/show.h"

#include "profile/read.h"
#include "profile/survey.h"

const char *survey_name(struct survey *survey, const char *name)
{
    return survey->options->demangle ? name_demangle(&survey->demangled, name, strlen(name)) : name;
}

const char *survey_symbol(struct survey *survey, uint64_t name_hash)
{
    const char *name = symbol_find(&survey->symbols, name_hash);
    return name ? survey_name(survey, name) : NULL;
}

unsigned survey_version(const struct survey *survey)
{
    uint32_t versions = survey->profile.raw_versions | survey->profile.indexed_versions;
    return versions ? (unsigned)__builtin_ctz(versions) : 0;
}

static bool is_wanted(struct survey *survey, const struct record *record)
{
    const char *part = survey->options->function;
    return survey->options->all_functions ||
           (part &&
            (strstr(record->name, part) ||
             (survey->options->demangle && strstr(survey_name(survey, record->name), part))));
}

static enum fate judge(struct survey *survey, const struct record *record)
{
    const struct show_options *options = survey->options;
    enum fate fate = is_wanted(survey, record) ? FATE_SHOWN : FATE_HIDDEN;
    if (fate == FATE_SHOWN && options->as_text)
        return FATE_AS_TEXT;
    if (options->covered)
        return record_is_pseudo(record) || record_hottest(record) ? FATE_COVERED : FATE_HIDDEN;
    if (record_is_pseudo(record))
        return fate;
    bool ranks = options->top || options->hot_functions;
    uint64_t hottest = ranks || options->value_cutoff ? record_hottest(record) : 0;
    survey->below_count += hottest < options->value_cutoff;
    if (options->list_below_cutoff || hottest < options->value_cutoff)
        return options->list_below_cutoff && hottest < options->value_cutoff ? FATE_BELOW_CUTOFF
                                                                             : FATE_HIDDEN;
    if (ranks)
        vec_push(&survey->ranking, (struct keyed){~hottest, {.pointer = record}});
    return fate;
}

static bool summarize_survey(struct survey *survey, const struct record **records, size_t count)
{
    const struct show_options *options = survey->options;
    summary_default_cutoffs(survey->default_cutoffs);
    survey->cutoffs = options->cutoffs ? options->cutoffs : survey->default_cutoffs;
    if (options->detailed_summary || options->hot_functions)
        survey->cutoff_count = options->cutoffs ? options->cutoff_count : SUMMARY_CUTOFFS;
    survey->summary = summarize(records, count, survey->cutoffs, survey->cutoff_count);
    for (size_t i = 0; i < survey->cutoff_count; i++) {
        survey->hot_threshold = survey->cutoffs[i].least_count;
        if (survey->cutoffs[i].cutoff >= SUMMARY_HOT_CUTOFF)
            return true;
    }
    return !options->hot_functions ||
           fail("--hot-func-list needs a cutoff of %d or more", SUMMARY_HOT_CUTOFF);
}

/* Of a long ranking, drops most of what cannot be among the first `top`. */
static void shorten_ranking(struct survey *survey, uint64_t top)
{
    enum { SAMPLE = 2048 };
    struct keyed *ranking = survey->ranking.at;
    if (survey->ranking.count < 2 * SAMPLE || top > SAMPLE / 2)
        return;
    sort_keyed(ranking, SAMPLE);
    size_t kept = top;
    for (size_t i = SAMPLE; i < survey->ranking.count; i++)
        if (ranking[i].key < ranking[top - 1].key)
            ranking[kept++] = ranking[i];
    survey->ranking.count = kept;
}

static bool take_survey(struct survey *survey)
{
    const struct show_options *options = survey->options;
    const struct profile *profile = &survey->profile;
    const struct record **counted = xmalloc(profile->records.count * sizeof *counted);
    size_t count = 0;
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct record *record = &profile->records.at[i];
        if (profile->flags & PROFILE_IR &&
            record_is_context_sensitive(record) != options->context_sensitive)
            continue;
        counted[count++] = record;
        enum fate fate = judge(survey, record);
        survey->shown_count += fate == FATE_SHOWN;
        if (fate != FATE_HIDDEN)
            vec_push(&survey->listed, (struct listed){record, fate});
    }
    if (!options->hot_functions)
        shorten_ranking(survey, options->top);
    sort_keyed(survey->ranking.at, survey->ranking.count);
    if (options->as_text || options->values[VALUE_CALL_TARGET] || options->values[VALUE_VTABLE] ||
        options->traces)
        survey->symbols = profile_symbols(profile);
    bool ok = summarize_survey(survey, counted, count);
    free(counted);
    return ok;
}

bool profile_show(const char *path, const char *output, const struct show_options *options)
{
    struct survey survey = {.options = options};
    bool ok = profile_read_verbatim(&survey.profile, path) && take_survey(&survey) &&
              printer_open(&survey.out, output);
    if (ok)
        (options->json ? survey_print_json : survey_print_text)(&survey);
    profile_free(&survey.profile);
    table_free(&survey.symbols);
    buffer_free(&survey.demangled);
    vec_free(&survey.listed);
    vec_free(&survey.ranking);
    return ok && printer_close(&survey.out, OUTPUT_CACHED);
}
