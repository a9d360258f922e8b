#include "optimize/explain.h"

#include "optimize/search/race.h"
#include "optimize/workloads/observe.h"
#include "optimize/workloads/study.h"

#include <math.h>

enum { FUNCTIONS_SHOWN = 12, MISSED_SHOWN = 5 };
/* Shares of a benchmark's time: from these on, a file is shown, a function is hot, and one library
 * is worth building too. */
static const double SHOWN = 0.005, HOT = 0.01, MOST = 0.5;
/* With less in common with a benchmark than this, the training is of another kind of work. */
static const double POOR_OVERLAP = 0.3;

static bool sample_benchmarks(struct session *session, const struct candidate *candidate,
                              struct breakdown *total)
{
    for (size_t i = 0; i < session->benchmarks; i++) {
        const struct task *task = &session->tasks.at[i];
        struct breakdown own = task->breakdown;
        struct run run;
        if (own.files.count && candidate->recipe.count &&
            !observe(session, task, candidate, (struct observing){.breakdown = &own}, &run, NULL)) {
            session->failed_log = run.failure.log;
            return false;
        }
        breakdown_add(total, &own, study_weight(session, i));
    }
    return true;
}

/* `scale` turns the winner's shares into shares of the baseline's time. */
static void compare_lists(const spent_list *before, const spent_list *after, double scale,
                          size_t most, time_list *rows)
{
    for (size_t i = 0; i < before->count && rows->count < most && before->at[i].share >= SHOWN;
         i++) {
        const struct spent *old = &before->at[i], *new = spent_find(after, old);
        vec_push(rows, (struct report_time){old->name, old->file, old->place, old->share,
                                            new ? new->share * scale : 0});
    }
    for (size_t i = 0; i < after->count && rows->count < most + 3; i++) {
        const struct spent *new = &after->at[i];
        if (new->share * scale >= 4 * SHOWN && !spent_find(before, new))
            vec_push(rows,
                     (struct report_time){new->name, new->file, new->place, 0, new->share * scale});
    }
}

/* The steps that `recipe` has and `less` lacks. */
static const char *steps_added(const struct recipe *recipe, const struct recipe *less)
{
    struct strings names = recipe_step_names(recipe), added = {0};
    for (size_t i = 0; i < recipe->count; i++)
        if (!recipe_has(less, recipe->steps[i].step))
            strings_add(&added, names.at[i]);
    return strings_join(&added, ",");
}

static void advise(struct session *session, const char *text)
{
    strings_add(&session->lab.report.advice, text);
}

static void advise_on_time(struct session *session, const struct breakdown *before)
{
    const struct spent *top = before->files.at;
    double own = breakdown_share(before, PLACE_PROJECT, LIST("*"));
    bool is_runtime =
        text_matches(top->name, LIST("libc.so*", "libm.so*", "libstdc++.so*", "ld-*"));
    if (top->place == PLACE_LIBRARY && !is_runtime && own < MOST && top->share > own)
        advise(
            session,
            text_format("%.0f%% of the time is in %s, which is built elsewhere. To optimise it "
                        "too, put its source in the project, let --build build it first and link "
                        "with that copy, as in --build 'make -C lib && make LDFLAGS=\"-Llib "
                        "-Wl,-rpath,$PWD/lib\"'",
                        100 * top->share, top->name));
    else if (top->place != PLACE_PROJECT && !is_runtime && own < 1 - MOST && top->share > MOST)
        advise(session, text_format("%.0f%% of the time is in %s, which no build of this project "
                                    "changes; a benchmark that does more in the project shows more",
                                    100 * top->share, top->name));
}

/* A library never gets the allocator: its host decides on that. */
static void advise_on_hosts(struct session *session)
{
    const struct lab *lab = &session->lab;
    const struct step *heap = step_find("heap");
    for (size_t i = 1;
         lab->facts.own_library_share >= MUCH_IN_LIBRARIES && i < lab->candidates.count; i++) {
        const struct candidate *candidate = lab->candidates.at[i];
        if (!candidate->parent || !recipe_has(&candidate->recipe, heap) ||
            recipe_has(&candidate->parent->recipe, heap) ||
            candidate->over_parent.value < WORTHWHILE)
            continue;
        advise(
            session,
            text_format("%s gained %.0f%% here, but 'heap' goes only into programs; another host "
                        "of the project's library gains that once it is built with the step too",
                        steps_added(&candidate->recipe, &candidate->parent->recipe),
                        100 * (candidate->over_parent.value - 1)));
        return;
    }
}

static bool explain_time(struct session *session, const struct candidate *winner)
{
    struct report *report = &session->lab.report;
    struct breakdown before = {0}, after = {0};
    if (!sample_benchmarks(session, baseline_of(&session->lab), &before) ||
        !sample_benchmarks(session, winner, &after))
        return false;
    if (!before.files.count)
        return true;
    /* One sampled run of each is too rough for the total, and a score's run may not shorten. */
    double scale = report->gain.value > 0 ? 1 / report->gain.value : 1;
    report->timed_after = winner->recipe.count && after.files.count;
    compare_lists(&before.files, &after.files, scale, FUNCTIONS_SHOWN, &report->time_by_file);
    compare_lists(&before.functions, &after.functions, scale, FUNCTIONS_SHOWN,
                  &report->time_by_function);
    advise_on_time(session, &before);
    return true;
}

static double own_share(const struct breakdown *breakdown)
{
    double share = 0;
    for (size_t i = 0; i < breakdown->functions.count; i++)
        share += breakdown->functions.at[i].place == PLACE_PROJECT
                     ? breakdown->functions.at[i].share
                     : 0;
    return share;
}

/* The overlap is the part of the time in the project's functions that both spend in the same ones.
 */
static void explain_coverage(struct session *session, const struct task *benchmark,
                             const struct breakdown *training)
{
    const spent_list *functions = &benchmark->breakdown.functions;
    double timed = own_share(&benchmark->breakdown), trained = own_share(training);
    struct report_coverage coverage = {benchmark->workload->command, .overlap = 0};
    if (timed < HOT || trained <= 0)
        return;
    for (const struct spent *function = functions->at; function < functions->at + functions->count;
         function++) {
        if (function->place != PLACE_PROJECT)
            continue;
        const struct spent *twin = spent_find(&training->functions, function);
        coverage.overlap += twin ? fmin(function->share / timed, twin->share / trained) : 0;
        if (!twin && function->share >= HOT && coverage.missed.count < MISSED_SHOWN)
            vec_push(&coverage.missed, (struct report_function){function->name, function->share});
    }
    vec_push(&session->lab.report.coverage, coverage);
    if (coverage.overlap < POOR_OVERLAP)
        advise(session,
               text_format("the training has only %.0f%% of its time in common with %s; add "
                           "a --train that does that kind of work",
                           100 * coverage.overlap, benchmark->label));
}

static void explain_training(struct session *session)
{
    struct breakdown training = {0};
    for (size_t i = session->benchmarks; i < session->tasks.count; i++) {
        if (!session->tasks.at[i].breakdown.files.count)
            return;
        breakdown_add(&training, &session->tasks.at[i].breakdown,
                      session->tasks.at[i].workload->weight);
    }
    for (size_t i = 0; i < session->benchmarks; i++)
        explain_coverage(session, &session->tasks.at[i], &training);
}

static bool has_all_of(const struct recipe *recipe, const struct recipe *part)
{
    for (size_t i = 0; i < part->count; i++)
        if (!recipe_has(recipe, part->steps[i].step))
            return false;
    return true;
}

static void add_part(struct lab *lab, const char *what, double gain)
{
    vec_push(&lab->report.parts, (struct report_part){what, gain});
}

/* A plain recipe was raced with the others, so those that differ from it in one thing divide it. */
static void explain_plain(struct lab *lab, const struct candidate *plain)
{
    const struct candidate *lesser = NULL, *rival = NULL;
    const struct compiler *compiler = &plain->recipe.compiler;
    const char *typed = lab->report.typed_compiler;
    for (size_t i = 1; i < lab->candidates.count; i++) {
        const struct candidate *other = lab->candidates.at[i];
        if (other == plain || other->parent || !other->gains)
            continue;
        bool same_compiler = text_equal(other->recipe.compiler.name, compiler->name);
        if (same_compiler && has_all_of(&plain->recipe, &other->recipe))
            lesser = other;
        if (!same_compiler && typed && text_equal(other->recipe.compiler.name, typed) &&
            (!rival || other->entry.speedup.value > rival->entry.speedup.value))
            rival = other;
    }
    const struct candidate *first = lesser ? lesser : plain;
    add_part(
        lab,
        text_format("%s with %s", compiler->name, steps_added(&first->recipe, &(struct recipe){0})),
        first->entry.speedup.value);
    if (lesser)
        add_part(lab, steps_added(&plain->recipe, &lesser->recipe),
                 plain->entry.speedup.value / lesser->entry.speedup.value);
    if (rival)
        add_part(lab, text_format("of those, the switch from %s", rival->entry.name),
                 plain->entry.speedup.value / rival->entry.speedup.value);
}

static void explain_parts(struct lab *lab, const struct candidate *candidate)
{
    if (!candidate->parent) {
        explain_plain(lab, candidate);
        return;
    }
    explain_parts(lab, candidate->parent);
    const struct recipe *own = &candidate->recipe, *before = &candidate->parent->recipe;
    add_part(lab,
             own->count < before->count ? text_format("leaving out %s", steps_added(before, own))
                                        : steps_added(own, before),
             candidate->over_parent.value);
}

/* A step that was there from the start has been measured by a build without it. */
static void explain_first_steps(struct lab *lab, const struct candidate *winner)
{
    for (size_t i = 1; i < lab->candidates.count; i++) {
        const struct candidate *other = lab->candidates.at[i];
        if (other->parent && other->recipe.count < other->parent->recipe.count &&
            other->over_parent.value > 0 && has_all_of(&winner->recipe, &other->parent->recipe))
            add_part(
                lab,
                text_format("of all that, %s", steps_added(&other->parent->recipe, &other->recipe)),
                1 / other->over_parent.value);
    }
}

static void advise_on_permissions(struct session *session, const struct candidate *winner)
{
    const struct lab *lab = &session->lab;
    double reached = winner->recipe.count ? winner->entry.speedup.value : 1;
    for (size_t i = 1; i < lab->candidates.count; i++) {
        const struct candidate *candidate = lab->candidates.at[i];
        if (!candidate->lacks || candidate->out || !candidate->gains)
            continue;
        double gain = candidate->parent ? candidate->over_parent.value
                                        : candidate->entry.speedup.value / reached;
        if (gain >= WORTHWHILE * WORTHWHILE)
            advise(session, text_format("--allow %s would gain about %.0f%% more, with %s",
                                        candidate->lacks, 100 * (gain - 1), candidate->entry.name));
    }
}

bool explain(struct session *session, const struct candidate *winner)
{
    if (winner->recipe.count)
        explain_parts(&session->lab, winner);
    explain_first_steps(&session->lab, winner);
    explain_training(session);
    advise_on_permissions(session, winner);
    advise_on_hosts(session);
    return explain_time(session, winner);
}
