#include "distro/timing.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "distro/package/builder.h"
#include "measure/json.h"
#include "measure/timer.h"
#include "toolchain/cmdline.h"

#include <inttypes.h>
#include <string.h>

static const struct timer_limits default_rounds = {
    .min_rounds = RATIO_MIN_PAIRS, .max_rounds = 200, .seconds = 10, .precision = 0.005};

struct compile {
    bool cxx;
    const char *folder;
    struct strings arguments;
};

typedef VEC(struct compile) compiles;

static bool run_compile(const struct root *root, const struct compile *compile,
                        struct run_time *sum)
{
    const struct strings *compiler = compile->cxx ? &root->cxx : &root->cc;
    if (!compiler->count)
        return fail("there is no C++ compiler in '%s'", root->folder);
    const char **argv = xcalloc(compiler->count + compile->arguments.count + 1, sizeof *argv);
    memcpy(argv, compiler->at, compiler->count * sizeof *argv);
    memcpy(argv + compiler->count, compile->arguments.at, compile->arguments.count * sizeof *argv);
    struct process process = {
        .argv = argv, .folder = compile->folder, .env = root->env.at, .log = "/dev/null"};
    bool ok = process_run(&process);
    free(argv);
    sum->wall += process.wall_seconds;
    sum->user += process.user_seconds;
    sum->system += process.system_seconds;
    return ok;
}

static bool run_all(void *context, struct contestant *contestant, struct run_time *time)
{
    const compiles *replay = context;
    *time = (struct run_time){0};
    for (const struct compile *compile = replay->at; compile < replay->at + replay->count;
         compile++)
        if (!not_interrupted() || !run_compile(contestant->data, compile, time))
            return fail_context("in '%s', with %s", compile->folder,
                                shell_command(compile->arguments.at));
    return true;
}

/* What a compile has read from standard input is gone. */
static bool compiles_files(const struct strings *arguments)
{
    struct cmdline cmdline = cmdline_parse(arguments->at);
    return cmdline.sources.count && !strings_has(&cmdline.sources, "-");
}

/* Has each call of a compiler leave a file: its language, its current folder and its arguments,
 * each ended by a NUL. */
static const char *recorder(const char *records)
{
    return text_format("printf '%%s\\0' $temper_language \"$PWD\" \"$@\" >%s/$$",
                       text_shell_word(records));
}

/* Keeps the commands that compile and can be repeated: configure, for one, deletes its sources. */
static bool read_compiles(compiles *replay, const char *records, const struct root *root)
{
    struct strings files = {0};
    if (!folder_files(records, &files))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        struct buffer record = {0};
        struct strings words = {0};
        if (!not_interrupted() || !file_read(files.at[i], &record))
            return false;
        size_t size = record.size;
        const char *text = buffer_finish(&record);
        for (const char *word = text; word < text + size; word += strlen(word) + 1)
            strings_add(&words, word);
        if (words.count < 3)
            continue;
        struct compile compile = {.cxx = text_equal(words.at[0], "c++"), .folder = words.at[1]};
        strings_extend(&compile.arguments, words.at + 2);
        if (compiles_files(&compile.arguments) &&
            run_compile(root, &compile, &(struct run_time){0}))
            vec_push(replay, compile);
    }
    return replay->count || fail("its build has no compile that can be repeated");
}

static json_t *json_of_contestant(const char *name, const struct contestant *contestant)
{
    return json_of_benchmark(name, &contestant->wall, series_mean(&contestant->user),
                             series_mean(&contestant->system));
}

static bool measure(const struct pipeline *pipeline, compiles *replay, const struct root *baseline,
                    const struct root *optimized, const char *file)
{
    struct contestant sides[] = {{.data = (void *)baseline}, {.data = (void *)optimized}};
    struct timer timer = {
        .contestants = sides, .count = COUNT(sides), .run = run_all, .context = replay};
    struct timer_limits rounds = {.min_rounds = (unsigned)pipeline->plan.rounds};
    /* The optimised toolchain has just run them all. This warms up the other. */
    if (!run_all(replay, &sides[0], &(struct run_time){0}) ||
        !timer_run(&timer, pipeline->plan.rounds ? &rounds : &default_rounds))
        return false;
    for (size_t i = 0; i < COUNT(sides); i++)
        if (sides[i].failure)
            return fail("%s", sides[i].failure);
    return json_publish(json_pack("{s:I, s:[o, o]}", "compiles", (json_int_t)replay->count,
                                  "results", json_of_contestant("baseline", &sides[0]),
                                  json_of_contestant("optimized", &sides[1])),
                        file);
}

static bool read_series(json_t *results, size_t side, series *values)
{
    json_t *times = json_object_get(json_array_get(results, side), "times");
    for (size_t i = 0; i < json_array_size(times); i++)
        vec_push(values, json_number_value(json_array_get(times, i)));
    return values->count > 0;
}

static bool read_timing(struct timing *timing)
{
    json_t *root = json_load_file(timing->file, 0, NULL),
           *results = json_object_get(root, "results");
    timing->commands = (uint64_t)json_integer_value(json_object_get(root, "compiles"));
    bool ok =
        read_series(results, 0, &timing->baseline) && read_series(results, 1, &timing->optimized);
    json_decref(root);
    return ok || fail("cannot read the times in '%s'", timing->file);
}

/* After an interruption, a package that has been built is only timed. */
static bool build_and_time(const struct pipeline *pipeline, struct job *job,
                           const struct root *baseline, const struct root *optimized,
                           const struct timing *timing)
{
    struct package_build build = {
        .source = timing->source,
        .folder = build_folder(&pipeline->options, "timing", timing->source),
        .root = optimized->folder,
        .with_clang = plan_trains_clang(&pipeline->plan),
        .keep_tree = true,
    };
    const char *records = path_join(build.folder, "calls");
    struct strings env = {0};
    if (!job->build || !path_exists(records)) {
        if (!job_begin(job, "building") || !job_renew(job, records) ||
            !root_intercept(job, optimized, path_join(build.folder, "bin"), recorder(records),
                            &env))
            return false;
        build.env = env.at;
        if (!build_package(job, &build))
            return fail_context("it does not build with the optimized toolchain");
        job->build = "done";
    }
    if (pipeline->options.dry)
        return true;
    note("%s: running the compiles of %s with both toolchains", job->phase, job->label);
    compiles replay = {0};
    if (!job_save(job) || !read_compiles(&replay, records, optimized))
        return false;
    if (!measure(pipeline, &replay, baseline, optimized, timing->file))
        return false;
    return job_finish(job) && job_remove(job, build.folder);
}

bool time_package(const struct pipeline *pipeline, const struct package_set *toolchains,
                  const struct root *baseline, const struct root *optimized, struct timing *timing)
{
    struct job job;
    const char *const *inputs =
        LIST(source_identity(timing->source), shell_command(optimized->cc.at),
             plan_cxx_command(&pipeline->plan), text_format("%" PRIu64, pipeline->plan.rounds));
    if (!job_open(&job, &pipeline->options, "timing", timing->source->label,
                  job_inputs(inputs, toolchains)))
        return false;
    timing->file = path_join(job.folder, "times.json");
    bool timed = job_is_over(&job) || build_and_time(pipeline, &job, baseline, optimized, timing);
    if (timed && (pipeline->options.dry || read_timing(timing)))
        return true;
    timing->failure = text_format("%s", failure_text());
    return job_is_to_blame(&job) || fail_context("cannot time '%s'", job.label);
}
