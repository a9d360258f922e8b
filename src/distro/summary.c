#include "distro/summary.h"

#include "base/io/path.h"
#include "measure/json.h"
#include "report/terminal.h"

#include <inttypes.h>

static double weighted_counts(const struct training_package *package)
{
    return (double)package->counts * (double)package->source->weight;
}

static double share_of(const struct package_training *training,
                       const struct training_package *package)
{
    double all = 0;
    for (size_t i = 0; i < training->count; i++)
        all += weighted_counts(&training->packages[i]);
    return all > 0 ? weighted_counts(package) / all : 0;
}

static json_t *report_training(const struct package_training *training)
{
    json_t *packages = json_array();
    table rows = {0};
    vec_push(&rows, (struct table_row){STYLE_FAINT, {"package", "weight", "counts", "share"}});
    for (const struct training_package *package = training->packages;
         package < training->packages + training->count; package++) {
        const char *failure = package->job.failure;
        struct table_row row = {failure ? STYLE_BAD : STYLE_PLAIN, {package->source->label}};
        json_t *entry =
            json_pack("{s:s, s:I, s:o}", "name", package->source->label, "weight",
                      (json_int_t)package->source->weight, "failure", json_of_text(failure));
        if (package->profile) {
            row.cells[1] = text_format("%" PRIu64, package->source->weight);
            row.cells[2] = text_format("%" PRIu64, package->counts);
            row.cells[3] = text_format("%.1f%%", 100 * share_of(training, package));
            json_object_set_new(entry, "counts", json_real((double)package->counts));
            json_object_set_new(entry, "share", json_real(share_of(training, package)));
        }
        row.cells[4] = failure            ? text_format("left out: %s", failure)
                       : package->profile ? NULL
                                          : "built";
        vec_push(&rows, row);
        json_array_append_new(packages, entry);
    }
    terminal_line(stdout, STYLE_BOLD, text_format("Training for %s", training->step->name));
    table_print(&rows, "lrrrl", stdout);
    return json_pack("{s:s, s:o}", "step", training->step->name, "packages", packages);
}

static json_t *report_timings(const struct distro_summary *summary)
{
    json_t *packages = json_array();
    table rows = {0};
    VEC(struct ratio) ratios = {0};
    vec_push(&rows, (struct table_row){
                        STYLE_FAINT, {"package", "compiles", "baseline", "optimized", "speed-up"}});
    for (const struct timing *timing = summary->timings.at;
         timing < summary->timings.at + summary->timings.count; timing++) {
        const char *label = timing->source->label;
        if (timing->failure) {
            vec_push(&rows, (struct table_row){STYLE_BAD, {label, [4] = timing->failure}});
            json_array_append_new(packages, json_pack("{s:s, s:o}", "name", label, "failure",
                                                      json_of_text(timing->failure)));
            continue;
        }
        struct ratio ratio = ratio_paired(&timing->baseline, &timing->optimized);
        vec_push(&ratios, ratio);
        vec_push(&rows,
                 (struct table_row){verdict_style(ratio_verdict(ratio)),
                                    {label, text_format("%" PRIu64, timing->commands),
                                     text_format("%.3f s", series_median(&timing->baseline)),
                                     text_format("%.3f s", series_median(&timing->optimized)),
                                     format_ratio(ratio)}});
        json_array_append_new(packages,
                              json_pack("{s:s, s:n, s:I, s:o, s:o, s:o}", "name", label, "failure",
                                        "compiles", (json_int_t)timing->commands, "baseline",
                                        json_of_series(&timing->baseline), "optimized",
                                        json_of_series(&timing->optimized), "speedup",
                                        json_of_ratio(ratio)));
    }
    struct ratio mean =
        ratios.count ? ratio_geometric_mean(ratios.at, ratios.count) : (struct ratio){0};
    if (ratios.count > 1)
        vec_push(&rows,
                 (struct table_row){STYLE_BOLD, {"geometric mean", [4] = format_ratio(mean)}});
    terminal_line(stdout, STYLE_BOLD, "Compile time of packages outside the training");
    table_print(&rows, "lrrrl", stdout);
    vec_free(&ratios);
    return json_pack("{s:o, s:o}", "packages", packages, "speedup", json_of_ratio(mean));
}

static void print_paths(const char *title, const char *const *paths)
{
    terminal_line(stdout, STYLE_BOLD, title);
    for (; *paths; paths++)
        terminal_line(stdout, STYLE_PLAIN, text_format("  %s", *paths));
}

bool summary_publish(const struct pipeline *pipeline, const struct distro_summary *summary)
{
    json_t *trainings = json_array();
    for (size_t i = 0; i < summary->trainings.count; i++)
        json_array_append_new(trainings, report_training(&summary->trainings.at[i]));
    json_t *timing = summary->timings.count ? report_timings(summary) : json_null();
    if (!summary->timings.count)
        note("nothing was timed, since the plan has no 'time' line");
    print_paths("Profile", LIST(summary->merged.profile));
    print_paths("Optimized toolchain", summary->optimized.packages.at);
    return json_publish(json_pack("{s:i, s:s, s:o, s:o, s:o, s:o}", "version", 1, "engine",
                                  pipeline->plan.copr ? "copr" : "local", "training", trainings,
                                  "timing", timing, "profile",
                                  json_of_text(summary->merged.profile), "toolchain",
                                  json_of_strings(&summary->optimized.packages)),
                        path_join(pipeline->options.out, "report.json"));
}
