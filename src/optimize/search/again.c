/* The notes are lines: "step NAME", "plain COMPILER STEPS" and "variant COMPILER STEPS". */
#include "optimize/search/again.h"

static struct strings key_of(const struct lab *lab)
{
    const struct optimize_options *options = lab->options;
    struct strings key = {0};
    strings_extend(&key, LIST(text_format("%d %a", options->effort, options->budget),
                              strings_join(&options->allowed, ","),
                              strings_join(&options->excluded, ",")));
    for (size_t i = 0; i < lab->compilers.count; i++)
        strings_add(&key, lab->compilers.at[i].name);
    return key;
}

static const struct compiler *find_compiler(const compiler_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->at[i].name, name))
            return &list->at[i];
    return NULL;
}

static void take_recipe(const struct lab *lab, const char *name, recipe_list *recipes)
{
    struct strings words = strings_split(name ? name : "", " ");
    if (words.count != 2)
        return;
    const struct compiler *compiler = find_compiler(&lab->compilers, words.at[0]);
    compiler = compiler ? compiler : find_compiler(&lab->spares, words.at[0]);
    if (!compiler)
        return;
    struct recipe recipe = {.compiler = *compiler};
    if (recipe_parse_steps(&recipe, words.at[1]))
        vec_push(recipes, recipe);
}

struct earlier_search search_recall(struct lab *lab, const struct agenda *agenda)
{
    struct strings key = key_of(lab), notes = lab->work->recall(lab, &key);
    struct earlier_search earlier = {0};
    for (size_t i = 0; i < agenda->names.count; i++)
        if (!strings_has(&notes, text_format("step %s", agenda->names.at[i])))
            return earlier;
    for (size_t i = 0; i < notes.count; i++) {
        take_recipe(lab, text_after(notes.at[i], "plain "), &earlier.plain);
        take_recipe(lab, text_after(notes.at[i], "variant "), &earlier.variants);
    }
    return earlier;
}

static bool is_among(const candidate_list *list, const struct candidate *candidate)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i] == candidate)
            return true;
    return false;
}

bool search_remember(struct lab *lab, const struct agenda *agenda, const candidate_list *plain)
{
    struct strings key = key_of(lab), notes = {0};
    for (size_t i = 0; i < agenda->names.count; i++)
        strings_add(&notes, text_format("step %s", agenda->names.at[i]));
    for (size_t i = 1; i < lab->candidates.count; i++) {
        const struct candidate *candidate = lab->candidates.at[i];
        /* One that the benchmark or the check has ruled out may be the best under new ones, and
         * nothing has been built on it. */
        if (candidate->out && candidate->build && !candidate->parent)
            return lab->work->remember(lab, &key, &(struct strings){0});
        if (candidate->build)
            strings_add(&notes,
                        text_format("%s %s", is_among(plain, candidate) ? "plain" : "variant",
                                    candidate->entry.name));
    }
    return lab->work->remember(lab, &key, &notes);
}
