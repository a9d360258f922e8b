#include "distro/plan.h"

#include "base/buffer.h"
#include "base/io/path.h"
#include "base/io/settings.h"
#include "base/units.h"
#include "distro/package/tools.h"
#include "recipe/phases.h"

#include <string.h>

enum { MAX_WEIGHT = 1000000, MAX_ROUNDS = 10000, MAX_PACKAGES = 10000 };

static const struct settings_format plan_format = {
    "temper-plan", 1,
    LIST("engine", "steps", "compiler", "cc", "c++", "rounds", "project", "chroot", "temper",
         "poll"),
    LIST("toolchain", "train", "time", "baseline", "repo")};

/* Words are split at blanks, and quotes of either kind keep them together. */
static bool split_words(const char *text, struct strings *words)
{
    struct buffer word = {0};
    while (*(text += strspn(text, " \t")) && *text != '#') {
        char quote = 0;
        for (; *text && (quote || !strchr(" \t", *text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                buffer_add(&word, text, 1);
        }
        strings_add(words, buffer_finish(&word));
        if (quote)
            return fail("a quote is not closed");
    }
    return words->count || fail("the value is missing");
}

static bool parse_up_to(const char *text, unsigned most, uint64_t *number)
{
    return (parse_count(text, number) && *number >= 1 && *number <= most) ||
           fail("expected a whole number from 1 to %u, found '%s'", most, text);
}

struct reader {
    struct distro_plan *plan;
    const char *folder; /* of the plan */
};

static const char *locate(const struct reader *reader, const char *path)
{
    return path[0] == '/' || text_starts(path, "distgit:") ? path : path_join(reader->folder, path);
}

static bool read_option(struct source *source, const char *key, const char *word)
{
    const char *weight = text_after(word, "weight=");
    size_t name = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (weight && text_equal(key, "train"))
        return parse_up_to(weight, MAX_WEIGHT, &source->weight);
    if (text_starts(word, "skip=") && text_equal(key, "train") && !source->skipped) {
        source->skipped = text_after(word, "skip=");
    } else if (text_equal(word, "conditionals=no") && text_equal(key, "toolchain")) {
        source->conditionals = false;
    } else if (name && word[name] == '=') {
        strings_add(&source->env, word);
    } else if (word[0] == '-') {
        strings_add(&source->arguments, word);
    } else {
        fail("'%s' is not an option of '%s'", word, key);
        return fail_hint("put a path that has blanks in quotes");
    }
    return true;
}

static bool has_label(const sources *list, const char *label)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->at[i].label, label))
            return true;
    return false;
}

/* --with=NAME and --without=NAME can be written into a spec. */
static const char *first_unfit_for_copr(const struct source *source)
{
    for (size_t i = 0; i < source->arguments.count; i++) {
        const char *word = source->arguments.at[i];
        if (!source->spec || !text_matches(word, LIST("--with=?*", "--without=?*")) ||
            text_matches(word, LIST("*=*[!A-Za-z0-9_]*")))
            return word;
    }
    return NULL;
}

/* Whether the backend can build this source. */
static bool check_source(const struct distro_plan *plan, const sources *list,
                         const struct source *source)
{
    if (!plan->copr || list == &plan->held_out)
        return source->kind != SOURCE_DISTGIT ||
               fail("only Copr builds from dist-git, and this package is built here");
    if (!source_is_rpm(source))
        return fail("Copr does not build Debian packages");
    if (source->kind == SOURCE_DISTGIT && list != &plan->training)
        return fail("only training packages can come from dist-git");
    const char *extra = source->env.count ? source->env.at[0] : first_unfit_for_copr(source);
    if (extra)
        return fail("Copr cannot give one package '%s'", extra);
    return !has_label(list, source->name) || fail("Copr cannot build '%s' twice", source->name);
}

static bool read_source(const struct reader *reader, const char *key, const struct strings *words,
                        sources *list)
{
    struct source source = {.weight = 1};
    if (list->count == MAX_PACKAGES)
        return fail("a plan has at most %d '%s' lines", MAX_PACKAGES, key);
    if (!source_inspect(locate(reader, words->at[0]), &source))
        return false;
    for (size_t i = 1; i < words->count; i++)
        if (!read_option(&source, key, words->at[i]))
            return false;
    if (!check_source(reader->plan, list, &source))
        return false;
    source.label = source.name;
    for (unsigned copy = 2; has_label(list, source.label); copy++)
        source.label = text_format("%s-%u", source.name, copy);
    vec_push(list, source);
    return true;
}

static bool read_baseline(const struct reader *reader, const char *word)
{
    const char *path = path_real(locate(reader, word));
    if (!path)
        return false;
    strings_add(&reader->plan->baseline, path);
    return text_matches(path, LIST("*.rpm", "*.deb")) ||
           fail("expected a binary .rpm or .deb, found '%s'", word);
}

static bool read_copr_setting(const struct reader *reader, const char *key,
                              const struct strings *words)
{
    struct distro_plan *plan = reader->plan;
    const char *value = words->at[0];
    if (!plan->copr)
        return fail("'%s' needs 'engine copr'", key);
    if (text_equal(key, "poll"))
        return parse_duration(value, &plan->poll_seconds) &&
               (plan->poll_seconds > 0 || fail("expected a time above zero, found '%s'", value));
    if (text_equal(key, "temper")) {
        sources list = {0};
        bool ok = read_source(reader, key, words, &list);
        plan->temper = list.at;
        return ok;
    }
    if (value[0] == '-' || !value[0])
        return fail("'%s' is not a %s", value, key);
    if (text_equal(key, "repo"))
        strings_add(&plan->repos, value);
    else if (text_equal(key, "chroot"))
        plan->chroot = value;
    else if (text_matches(value, LIST("?*/?*")))
        plan->project = value;
    else
        return fail("expected OWNER/NAME, found '%s'", value);
    return true;
}

static bool read_setting(const struct reader *reader, const struct setting *setting)
{
    struct distro_plan *plan = reader->plan;
    struct strings words = {0};
    const char *key = setting->key;
    if (!split_words(setting->value, &words))
        return false;
    if (text_equal(key, "toolchain"))
        return read_source(reader, key, &words, &plan->toolchain);
    if (text_equal(key, "train"))
        return read_source(reader, key, &words, &plan->training);
    if (text_equal(key, "time"))
        return read_source(reader, key, &words, &plan->held_out);
    if (text_equal(key, "cc") || text_equal(key, "c++")) {
        *(text_equal(key, "cc") ? &plan->cc : &plan->cxx) = words;
        return true;
    }
    if (text_equal(key, "steps"))
        return recipe_parse_steps(&plan->recipe, strings_join(&words, ","));
    if (words.count > 1)
        return fail("'%s' takes one word, and '%s' follows it", key, words.at[1]);
    const char *value = words.at[0];
    if (text_equal(key, "engine")) {
        plan->copr = text_equal(value, "copr");
        return plan->copr || text_equal(value, "local") ||
               fail("expected 'local' or 'copr', found '%s'", value);
    }
    if (text_equal(key, "compiler")) {
        plan->compiler = value;
        return true;
    }
    if (text_equal(key, "rounds"))
        return parse_up_to(value, MAX_ROUNDS, &plan->rounds);
    if (text_equal(key, "baseline"))
        return read_baseline(reader, value);
    return read_copr_setting(reader, key, &words);
}

bool plan_uses_temper_build(const struct distro_plan *plan)
{
    for (size_t i = 0; i < plan->toolchain.count; i++)
        if (!plan->toolchain.at[i].conditionals)
            return true;
    return false;
}

static bool check_step(struct distro_plan *plan, const struct step *step)
{
    if (step->training == TRAINING_SAMPLES ||
        (step->role != ROLE_PROFILE && step == phases_first_trained(&plan->recipe)))
        return fail("a plan cannot use the step '%s'", step->name);
    bool second = step->training != TRAINING_NONE && step->role != ROLE_PROFILE;
    if (second && plan->copr)
        return fail("the step '%s' needs a second training, which only the local engine runs",
                    step->name);
    for (size_t i = 0; step->role != ROLE_PROFILE && i < plan->toolchain.count; i++)
        if (plan->toolchain.at[i].conditionals && (second || !plan_uses_temper_build(plan))) {
            fail("the step '%s' cannot reach '%s', which has its own conditionals", step->name,
                 plan->toolchain.at[i].name);
            return fail_hint("add conditionals=no to its line, to build it with 'temper build'");
        }
    return true;
}

static bool check_steps(struct distro_plan *plan)
{
    if (!recipe_step_of(&plan->recipe, ROLE_PROFILE))
        recipe_add(&plan->recipe, step_find("pgo"), 0);
    for (size_t i = 0; i < plan->recipe.count; i++)
        if (!check_step(plan, plan->recipe.steps[i].step))
            return false;
    struct phases phases = recipe_phases(&plan->recipe);
    for (size_t i = 0; i < phases.count; i++)
        if (phases.at[i].kind == PHASE_TRAIN)
            vec_push(&plan->trainings, phases.at[i].step);
    return true;
}

bool source_trains(const struct source *source, const struct step *step)
{
    return !source->skipped || !text_equal(source->skipped, step->name);
}

static bool check_skips(const struct distro_plan *plan)
{
    size_t skipping = 0, named = 0;
    for (size_t i = 0; i < plan->training.count; i++)
        named += plan->training.at[i].skipped != NULL;
    for (size_t i = 0; i < plan->trainings.count; i++) {
        size_t before = skipping;
        for (size_t j = 0; j < plan->training.count; j++)
            skipping += !source_trains(&plan->training.at[j], plan->trainings.at[i]);
        if (skipping - before == plan->training.count)
            return fail("every training package skips '%s'", plan->trainings.at[i]->name);
    }
    return skipping == named || fail("'skip=' must name one of its steps that needs training");
}

static bool find_compiler(struct distro_plan *plan)
{
    struct compiler *compiler = &plan->recipe.compiler;
    if (!(plan->compiler ? compiler_find(plan->compiler, compiler) : compiler_default(compiler)))
        return false;
    return compiler->kind == COMPILER_CLANG ||
           fail("the toolchain must be built with clang, not '%s'", compiler->name);
}

static bool check_whole(const struct distro_plan *plan)
{
    const char *missing = !plan->toolchain.count         ? "toolchain"
                          : !plan->training.count        ? "train"
                          : plan->copr && !plan->project ? "project"
                          : plan->copr && !plan->chroot  ? "chroot"
                                                         : NULL;
    if (missing)
        return fail("it has no '%s' line", missing);
    for (size_t i = 0; i < plan->held_out.count; i++)
        if (has_label(&plan->training, plan->held_out.at[i].name))
            return fail("'%s' cannot be timed, since it is in the training",
                        plan->held_out.at[i].name);
    return true;
}

/* Names the line with this key, if there is one, before the recorded failure. */
static bool blame(const struct settings *settings, const char *key)
{
    const struct setting *setting = key ? settings_find(settings, key) : NULL;
    return setting ? settings_blame(settings, setting)
                   : fail_context("cannot use '%s'", settings->path);
}

static void set_default_compilers(struct distro_plan *plan)
{
    if (!plan->cc.count)
        strings_add(&plan->cc, "clang");
    if (plan->cxx.count || !plan_trains_clang(plan))
        return;
    const char *cc = plan->cc.at[0], *name = path_name(cc);
    const char *folder = text_copy(cc, (size_t)(name - cc));
    strings_add(&plan->cxx, text_format("%s%s", folder, text_replace(name, "clang", "clang++")));
}

static bool check_plan(struct distro_plan *plan, const struct settings *settings)
{
    if (!check_whole(plan))
        return blame(settings, NULL);
    if (!check_steps(plan))
        return blame(settings, "steps");
    if (!check_skips(plan))
        return blame(settings, NULL);
    if (plan->copr || !plan_uses_temper_build(plan))
        return true; /* The compiler of this machine plays no part. */
    if (!find_compiler(plan))
        return blame(settings, "compiler");
    return recipe_check(&plan->recipe) || blame(settings, "steps");
}

bool plan_read(const char *path, struct distro_plan *plan)
{
    *plan = (struct distro_plan){.poll_seconds = 60};
    struct reader reader = {plan, path_folder(path)};
    struct settings settings;
    if (!settings_read(path, &plan_format, &settings))
        return false;
    /* The other lines depend on the engine. */
    const struct setting *engine = settings_find(&settings, "engine");
    if (engine && !read_setting(&reader, engine))
        return settings_blame(&settings, engine);
    for (size_t i = 0; i < settings.count; i++)
        if (!read_setting(&reader, &settings.at[i]))
            return settings_blame(&settings, &settings.at[i]);
    set_default_compilers(plan);
    return check_plan(plan, &settings);
}

bool plan_trains_clang(const struct distro_plan *plan)
{
    return text_starts(path_name(plan->cc.at[0]), "clang");
}

const char *plan_cxx_command(const struct distro_plan *plan)
{
    return plan->cxx.count ? shell_command(plan->cxx.at) : "";
}

/* Only the steps that bear on this training, so that changing a later one does not repeat it. */
static struct recipe steps_to_train(const struct recipe *whole, const struct step *training)
{
    size_t index = 0;
    while (whole->steps[index].step != training)
        index++;
    struct recipe recipe = recipe_for_training(whole, index);
    for (size_t i = index; training->role == ROLE_PROFILE && i < whole->count; i++)
        if (whole->steps[i].step->survey)
            recipe_add(&recipe, whole->steps[i].step, whole->steps[i].argument);
    return recipe;
}

struct strings plan_build_options(const struct distro_plan *plan, const struct step *training,
                                  const char *profile)
{
    struct recipe recipe = training ? steps_to_train(&plan->recipe, training) : plan->recipe;
    struct strings options = {0}, names = recipe_step_names(&recipe);
    if (training)
        strings_add(&options, "--instrument");
    /* Atomic counters would make the training several times as long, for a few counts that a
     * linker's threads race for. */
    if (training && training->training == TRAINING_COUNTERS)
        strings_extend(&options, LIST("--counters", "plain"));
    if (profile)
        strings_extend(&options, LIST("--profile", profile));
    if (plan->compiler)
        strings_extend(&options, LIST("--compiler", plan->compiler));
    strings_extend(&options, LIST("--steps", strings_join(&names, ",")));
    return options;
}
