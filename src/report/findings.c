#include "report/findings.h"

#include "base/io/file.h"
#include "base/system/threads.h"
#include "base/units.h"
#include "profile/names.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* An interval that reaches further than this from its middle hides a typical gain. */
static const double WIDE_MARGIN = 0.05;

const struct status_names *status_names(enum candidate_status status)
{
    static const struct status_names names[] = {
        [CANDIDATE_UNTIMED] = {"untimed", "not timed", false},
        [CANDIDATE_WINNER] = {"winner", "chosen", false},
        [CANDIDATE_TIE] = {"tie", "tie", false},
        [CANDIDATE_SLOWER] = {"slower", "behind", false},
        [CANDIDATE_NOT_ALLOWED] = {"not-allowed", "needs --allow", false},
        [CANDIDATE_DIFFERENT] = {"different", "not the same program", true},
        [CANDIDATE_FAILED_BUILD] = {"failed-build", "build failed", true},
        [CANDIDATE_FAILED_RUN] = {"failed-run", "run failed", true},
        [CANDIDATE_FAILED_CHECK] = {"failed-check", "check failed", true},
    };
    return &names[status];
}

const char *format_change(double old, double new)
{
    return old > 0 && new > 0 ? text_format("%+.1f%%", 100 * (new / old - 1)) : NULL;
}

const char *known_duration(double seconds)
{
    return seconds > 0 ? format_duration(seconds) : NULL;
}

const char *known_size(uint64_t bytes)
{
    return bytes ? format_size(bytes) : NULL;
}

bool has_benchmark_table(const struct report *report)
{
    return (report->benchmarks.count > 1 || report->scored) &&
           report->benchmarks.at[0].gain.value > 0;
}

const char *function_label(const struct report_function *function)
{
    struct buffer text = {0};
    name_demangle(&text, function->name, strlen(function->name));
    return buffer_finish(&text);
}

const char *benchmark_label(const struct report_benchmark *benchmark)
{
    return benchmark->score ? benchmark->score : benchmark->command;
}

const char *benchmark_value(const struct report_benchmark *benchmark, double value)
{
    if (value <= 0)
        return NULL;
    return benchmark->is_time ? format_duration(value)
                              : text_format(value < 1000 ? "%.4g" : "%.0f", value);
}

const char *time_label(const struct report_time *time)
{
    const char *name = function_label(&(struct report_function){time->name, 0});
    return *time->file && time->place != PLACE_PROJECT ? text_format("%s, in %s", name, time->file)
                                                       : name;
}

const char *place_name(enum place place)
{
    return LIST("project", "library", "program", "kernel")[place];
}

const char *coverage_sentence(const struct report_coverage *coverage)
{
    struct strings missed = {0};
    for (size_t i = 0; i < coverage->missed.count; i++)
        strings_add(&missed, text_format("%s (%.0f%%)", function_label(&coverage->missed.at[i]),
                                         100 * coverage->missed.at[i].share));
    return text_format("%.0f%% of its time in common with the training%s%s",
                       100 * coverage->overlap, missed.count ? ", which hardly runs " : "",
                       strings_join(&missed, ", "));
}

static const char *counted(size_t count, const char *noun)
{
    return text_format("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static const char *sameness_sentence(const struct report *report,
                                     const struct report_candidate *winner)
{
    const struct sameness *same = &winner->same;
    struct strings shown = {0};
    if (same->workloads)
        strings_add(&shown, text_format("same output on %s", counted(same->workloads, "workload")));
    if (same->exports)
        strings_add(&shown, text_format("same %s", counted(same->exports, "export")));
    else if (same->files)
        strings_add(&shown, text_format("same interface of %s", counted(same->files, "file")));
    if (report->check_command)
        strings_add(&shown, "the check passed");
    return shown.count ? strings_join(&shown, ", ") : NULL;
}

static bool goal_is(const struct report *report, const char *goal)
{
    return report->goal && text_equal(report->goal, goal);
}

static const char *speed_headline(struct ratio gain)
{
    switch (ratio_verdict(gain)) {
    case VERDICT_FASTER:
        return gain.value >= 2 ? text_format("runs %.2f times as fast", gain.value)
                               : text_format("runs %.1f%% faster", 100 * (gain.value - 1));
    case VERDICT_SLOWER:
        return text_format("runs %.1f%% slower", 100 * (1 - gain.value));
    case VERDICT_UNCLEAR:
        break;
    }
    return gain.value > 0 ? "shows no clear change in speed" : "was built, but not timed";
}

/* For the goals that lower a cost. `wording` follows "N% less" or "N% more". */
static const char *cost_headline(struct findings *findings, double old, double new,
                                 const char *verb, const char *wording)
{
    findings->verdict = new < old ? VERDICT_FASTER : new > old ? VERDICT_SLOWER : VERDICT_UNCLEAR;
    return text_format("%s %.1f%% %s %s", verb, 100 * fabs(new / old - 1),
                       new > old ? "more" : "less", wording);
}

static const char *winner_headline(const struct report *report, struct findings *findings)
{
    const struct report_candidate *old = findings->baseline, *new = findings->winner;
    if (goal_is(report, "size") && old->text_bytes && new->text_bytes)
        return cost_headline(findings, old->text_bytes, new->text_bytes, "has", "code");
    if (goal_is(report, "build-time") && old->build_cpu_seconds > 0 && new->build_cpu_seconds > 0)
        return cost_headline(findings, old->build_cpu_seconds, new->build_cpu_seconds,
                             "builds with", "CPU time");
    findings->verdict = ratio_verdict(report->gain);
    return speed_headline(report->gain);
}

static const char *winner_detail(const struct report *report, const struct findings *findings)
{
    struct buffer text = {0};
    struct ratio gain = report->gain;
    const char *name = findings->winner->name, *typed = report->typed_compiler;
    buffer_printf(&text, "Built with %s", name);
    if (typed && !text_starts(name, text_format("%s ", typed)))
        buffer_printf(&text, "; the compiler was switched from %s", typed);
    buffer_add_text(&text, ".");
    if (gain.value > 0)
        buffer_printf(&text, " Speed-up over the baseline: %.3fx", gain.value);
    if (ratio_has_interval(gain))
        buffer_printf(&text, " (95%% interval %.3f to %.3f).", gain.low, gain.high);
    else if (gain.value > 0)
        buffer_add_text(&text, ", from too few runs for an interval.");
    return buffer_finish(&text);
}

/* The margin of the sharpest timing that left its question open; 0 if a gain or a loss is clear. */
static double open_margin(const struct report *report)
{
    double least = 0;
    if (ratio_verdict(report->gain) != VERDICT_UNCLEAR)
        return 0;
    for (size_t i = 1; i < report->candidates.count; i++) {
        struct ratio speedup = report->candidates.at[i].speedup;
        if (!ratio_has_interval(speedup) || ratio_verdict(speedup) != VERDICT_UNCLEAR)
            continue;
        double margin = sqrt(speedup.high / speedup.low) - 1;
        least = least > 0 ? fmin(least, margin) : margin;
    }
    return least;
}

static void add_cautions(const struct report *report, struct findings *findings)
{
    struct strings *cautions = &findings->cautions;
    if (report->steps_fixed && ratio_verdict(report->gain) == VERDICT_SLOWER)
        strings_add(cautions, "this build is slower than the baseline; it is the result because "
                              "--steps fixed the recipe");
    const struct sameness *same = &findings->winner->same;
    if (findings->winner != findings->baseline && !same->workloads && !same->different &&
        !report->check_command)
        strings_add(cautions,
                    "nothing could be compared with the baseline but the exit status, since "
                    "no workload has steady output; give the project's tests with --check");
    if (open_margin(report) > WIDE_MARGIN && !report->advice.count)
        strings_add(cautions,
                    text_format("the timings scatter too much to show a change of less than about "
                                "%.0f%%; a quieter machine or a steadier benchmark may find one",
                                100 * open_margin(report)));
    if (report->bench_is_training)
        strings_add(cautions, "the training command was also the benchmark, so other workloads "
                              "may gain less; --bench times another");
    for (size_t i = 0; i < report->warnings.count; i++)
        strings_add(cautions, report->warnings.at[i]);
}

static const char *describe_machine(void)
{
    struct buffer text = {0};
    const char *model =
        file_read("/proc/cpuinfo", &text) ? strstr(buffer_text(&text), "model name") : NULL;
    struct strings fields = strings_split(model ? model : "", ":\n");
    buffer_free(&text);
    return text_format("%u x%s", processor_count(), fields.count > 1 ? fields.at[1] : " processor");
}

static const char *current_date(void)
{
    char text[32];
    struct tm now;
    gmtime_r(&(time_t){time(NULL)}, &now);
    return text_copy(text, strftime(text, sizeof text, "%FT%TZ", &now));
}

struct findings findings_of(const struct report *report)
{
    static const struct report_candidate none = {.name = "baseline"};
    static const series no_runs;
    struct findings findings = {.baseline =
                                    report->candidates.count ? report->candidates.at : &none};
    findings.winner = findings.baseline;
    for (size_t i = 0; i < report->candidates.count; i++)
        if (report->candidates.at[i].status == CANDIDATE_WINNER)
            findings.winner = &report->candidates.at[i];

    const char *project = report->project ? report->project : "The program";
    if (findings.winner == findings.baseline) {
        findings.headline = text_format("%s keeps its own build", project);
        findings.detail = "No candidate was clearly better than the baseline.";
    } else {
        findings.headline = text_format("%s %s", project, winner_headline(report, &findings));
        findings.detail = winner_detail(report, &findings);
        findings.same = sameness_sentence(report, findings.winner);
    }
    bool confirmed = report->confirmed_baseline.count && report->confirmed_winner.count;
    findings.old_runs = confirmed ? &report->confirmed_baseline : &findings.baseline->seconds;
    findings.new_runs = confirmed ? &report->confirmed_winner : &findings.winner->seconds;
    if (report->scored)
        findings.old_runs = findings.new_runs = &no_runs;
    if (report->functions_total)
        findings.reach =
            text_format("Training reached %zu of %zu functions (%.0f%%).",
                        (size_t)report->functions_reached, (size_t)report->functions_total,
                        100.0 * report->functions_reached / report->functions_total);
    findings.machine = describe_machine();
    findings.date = current_date();
    add_cautions(report, &findings);
    return findings;
}
