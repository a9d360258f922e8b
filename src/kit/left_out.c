#include "kit/left_out.h"

#include "base/io/path.h"
#include "toolchain/plugin/plugin.h"

#include <jansson.h>

static const char *what_it_needs(const struct step *step)
{
    if (step->available == plugin_check)
        return "temper's plugin";
    return text_equal(step->name, "bolt") ? "BOLT" : NULL;
}

/* The steps of a report's candidate, with its compiler first, and without the one named. */
static const char *steps_without(const json_t *candidate, const char *name, bool *had_it)
{
    const char *compiler = json_string_value(json_object_get(candidate, "compiler"));
    const json_t *names = json_object_get(candidate, "steps");
    struct strings rest = {0};
    strings_add(&rest, compiler ? compiler : "");
    *had_it = false;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *step = json_string_value(json_array_get(names, i));
        if (step && text_equal(step, name))
            *had_it = true;
        else if (step)
            strings_add(&rest, step);
    }
    return strings_join(&rest, ",");
}

static double speedup_of(const json_t *candidate)
{
    return json_number_value(json_object_get(json_object_get(candidate, "speedup"), "value"));
}

/* The share of the speed that goes, from the last two candidates that differ in just this step. */
static bool find_cost(const json_t *report, const char *name, double *cost)
{
    const json_t *candidates = json_object_get(report, "candidates");
    size_t count = json_array_size(candidates);
    for (size_t i = count; i-- > 0;) {
        const json_t *with = json_array_get(candidates, i);
        bool had_it;
        const char *rest = steps_without(with, name, &had_it);
        for (size_t j = 0; had_it && speedup_of(with) > 0 && j < count; j++) {
            const json_t *without = json_array_get(candidates, j);
            bool has_it_too;
            bool alike = text_equal(rest, steps_without(without, name, &has_it_too));
            if (alike && !has_it_too && speedup_of(without) > 0) {
                *cost = 1 - speedup_of(without) / speedup_of(with);
                return true;
            }
        }
    }
    return false;
}

static const char *describe_cost(const json_t *report, const char *name)
{
    double cost;
    if (!find_cost(report, name, &cost))
        return "no report beside the recipe says what that costs, so measure it with 'temper "
               "compare'";
    if (cost <= 0)
        return "by the report, that costs no speed";
    return text_format("by the report, that costs %.1f%% of the speed", cost * 100);
}

struct strings kit_leave_out(struct recipe *recipe, const char *recipe_folder)
{
    json_t *report = json_load_file(path_join(recipe_folder, "../report.json"), 0, NULL);
    struct strings names = recipe_step_names(recipe), sentences = {0};
    size_t kept = 0;
    for (size_t i = 0; i < recipe->count; i++) {
        const char *need = what_it_needs(recipe->steps[i].step);
        if (need)
            strings_add(&sentences,
                        text_format("the kit leaves out the step '%s', which needs %s; %s",
                                    names.at[i], need, describe_cost(report, names.at[i])));
        else
            recipe->steps[kept++] = recipe->steps[i];
    }
    recipe->count = kept;
    json_decref(report);
    return sentences;
}
