#include "sample/convert.h"

#include "base/io/path.h"
#include "base/text.h"
#include "sample/infer/attribute.h"
#include "sample/infer/counts.h"

#include <inttypes.h>

/* One sample of branch records tells as much as many of a timer. */
enum { FEWEST_SAMPLES = 50, FEWEST_BRANCH_SAMPLES = 10, ENOUGH_SAMPLES = 5000 };

static const char BUILD_HINT[] = "build it with 'temper build --for-sampling', do not strip it, "
                                 "and record again";

static bool has_same_name(const struct module *module, const struct program *program)
{
    const char *name = path_name(module->path), *real = path_real(program->path);
    return text_equal(name, path_name(program->path)) ||
           (real && text_equal(name, path_name(real)));
}

static bool ids_decide(const struct module *module, const struct program *program)
{
    return build_id_known(&module->build_id) && build_id_known(&program->build_id);
}

static module_vec find_modules(const struct recording *recording, const struct program *program)
{
    const char *real = path_real(program->path);
    module_vec found = {0}, namesakes = {0};
    for (size_t i = 0; i < recording->modules.count; i++) {
        struct module *module = recording->modules.at[i];
        if (!module->samples)
            continue;
        if (ids_decide(module, program)) {
            if (memcmp(&module->build_id, &program->build_id, sizeof program->build_id) == 0)
                vec_push(&found, module);
        } else if (real && text_equal(module->path, real)) {
            vec_push(&found, module);
        } else if (!build_id_known(&module->build_id) && has_same_name(module, program)) {
            vec_push(&namesakes, module);
        }
    }
    if (!found.count)
        return namesakes;
    vec_free(&namesakes);
    return found;
}

static bool explain_absence(const struct recording *recording, const struct program *program)
{
    const struct module *busiest = NULL;
    for (size_t i = 0; i < recording->modules.count; i++) {
        const struct module *module = recording->modules.at[i];
        if (module->samples && build_id_known(&module->build_id) &&
            has_same_name(module, program)) {
            fail("'%s' is not the binary that was recorded: its build id is %s, the recording's %s",
                 program->path,
                 build_id_known(&program->build_id) ? build_id_text(&program->build_id) : "missing",
                 build_id_text(&module->build_id));
            return fail_hint("pass the build that ran; its profile also applies to later builds");
        }
        if (module->samples > (busiest ? busiest->samples : 0))
            busiest = module;
    }
    if (!recording->use) {
        fail("the recording has no event that follows time, instructions or branches");
        return fail_hint("record with 'perf record -e cycles:u' or '-e cpu-clock:u'");
    }
    fail("none of the %" PRIu64 " samples fell in '%s'", recording->samples, program->path);
    if (busiest && recording->samples >= FEWEST_SAMPLES)
        return fail_hint("most are in '%s'; pass the file that holds the hot code", busiest->path);
    return fail_hint("record a longer run, or raise the rate");
}

static bool attribute(struct conversion *conversion, struct program *program)
{
    struct sample_profile *profile = conversion->profile;
    bool probes = !conversion->for_gcc && !conversion->lines_only && program_has_probes(program);
    if (profile->functions.count && probes != profile->traits.probes) {
        fail("'%s' has %spseudo-probes, unlike the files before it", program->path,
             probes ? "" : "no ");
        return fail_hint(BUILD_HINT);
    }
    profile->traits.probes = probes;
    struct attribution how = {conversion->for_gcc, conversion->recording->use != USE_BRANCHES};
    return probes ? attribute_to_probes(program, profile)
                  : attribute_to_lines(program, how, profile) || fail_hint(BUILD_HINT);
}

static uint64_t profile_weight(const struct sample_profile *profile)
{
    uint64_t total = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        total += profile->functions.at[i]->total;
    return total;
}

static bool convert_modules(struct conversion *conversion, struct program *program,
                            const module_vec *modules)
{
    const struct recording *recording = conversion->recording;
    struct fit fit =
        recording->use == USE_BRANCHES
            ? count_from_branches(program, modules)
            : count_from_samples(program, modules, recording->cycles_sampled / recording->samples,
                                 recording->use);
    if (fit.misplaced > fit.placed / 8) {
        fail("'%s' is not the binary that was recorded: %.0f%% of the addresses are inside its "
             "instructions",
             program->path, 100.0 * fit.misplaced / (fit.placed + fit.misplaced));
        return fail_hint("pass the build that ran; its profile also applies to later builds");
    }
    uint64_t weight = profile_weight(conversion->profile);
    if (!attribute(conversion, program))
        return false;
    if (profile_weight(conversion->profile) == weight) {
        fail("'%s' has no symbols and line tables for the functions that ran", program->path);
        if (program_has_probes(program) && (conversion->for_gcc || conversion->lines_only))
            return fail_hint("only the formats extbinary and text can use its pseudo-probes; for "
                             "the others, build with -g");
        return fail_hint(BUILD_HINT);
    }
    for (size_t i = 0; i < modules->count; i++) {
        conversion->samples += modules->at[i]->samples;
        modules->at[i]->converted = true;
    }
    return true;
}

static void drop_converted(module_vec *modules)
{
    size_t kept = 0;
    for (size_t i = 0; i < modules->count; i++)
        if (!modules->at[i]->converted)
            modules->at[kept++] = modules->at[i];
    modules->count = kept;
}

bool convert_program(struct conversion *conversion, const char *path)
{
    struct program program;
    bool ok = program_open(&program, path);
    if (ok) {
        module_vec modules = find_modules(conversion->recording, &program);
        ok = modules.count || explain_absence(conversion->recording, &program);
        drop_converted(&modules);
        ok = ok && (!modules.count || convert_modules(conversion, &program, &modules));
        vec_free(&modules);
    }
    program_close(&program);
    return ok;
}

static int busiest_first(const void *a, const void *b)
{
    const struct module *x = *(struct module *const *)a, *y = *(struct module *const *)b;
    return x->samples != y->samples ? (x->samples > y->samples ? -1 : 1) : strcmp(x->path, y->path);
}

bool convert_folder(struct conversion *conversion, const char *root)
{
    const struct recording *recording = conversion->recording;
    if (!(root = path_real(root)))
        return false;
    module_vec inside = {0};
    bool ok = false;
    for (size_t i = 0; i < recording->modules.count; i++)
        if (recording->modules.at[i]->samples && path_inside(recording->modules.at[i]->path, root))
            vec_push(&inside, recording->modules.at[i]);
    vec_sort(&inside, busiest_first);
    for (size_t i = 0; i < inside.count; i++) {
        const struct module *module = inside.at[i];
        if (module->converted)
            continue;
        if (convert_program(conversion, module->path))
            ok = true;
        else if (module->samples >= FEWEST_SAMPLES && (ok || i + 1 < inside.count))
            warn("skipped %" PRIu64 " samples: %s", module->samples, failure_text());
    }
    if (!inside.count)
        fail("none of the %" PRIu64 " samples fell in a program under '%s'", recording->samples,
             root);
    vec_free(&inside);
    return ok;
}

bool conversion_check(const struct conversion *conversion)
{
    const struct recording *recording = conversion->recording;
    bool branches = recording->use == USE_BRANCHES;
    unsigned fewest = branches ? FEWEST_BRANCH_SAMPLES : FEWEST_SAMPLES;
    if (conversion->samples < fewest) {
        fail("too few samples: %" PRIu64 " fell in the program, and a profile needs at least %u",
             conversion->samples, fewest);
        return fail_hint("record a longer run, or raise the rate");
    }
    if (!branches && conversion->samples < ENOUGH_SAMPLES)
        warn("%" PRIu64 " samples show only the hottest code; record longer, or raise the rate",
             conversion->samples);
    if (recording->lost > recording->samples / 10)
        warn("the kernel dropped %" PRIu64 " records because they were not read in time",
             recording->lost);
    if (recording->use == USE_UNKNOWN)
        warn("the recording's event is not one that temper knows; it is taken to follow time");
    return true;
}
