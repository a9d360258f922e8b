#include "recipe/steps/callsite/plan.h"

#include "base/io/file.h"
#include "base/io/settings.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

const char *plan_key(const char *name)
{
    const char *end = strrchr(name, ';');
    const char *slash = end ? memrchr(name, '/', end - name) : NULL;
    return slash ? slash + 1 : name;
}

const char *plan_clone_name(const char *original, const struct plan_context *context)
{
    const struct plan_site *site = &context->sites.at[0];
    return text_format("%s" CLONE_MARK "%u.%u.%s", original, context->number, site->ordinal,
                       name_without_file(site->caller));
}

const char *plan_watch_name(const char *original, const struct plan_context *context)
{
    return text_format("%s" WATCH_MARK "%u", original, context->number);
}

/* Takes a number and the blanks after it from the front of `text`. */
static bool take_number(const char **text, int64_t least, int64_t most, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(*text, &end, 10);
    if (end == *text || errno || *number < least || *number > most || !strchr(" \t", *end))
        return fail("expected a number from %" PRId64 " to %" PRId64 ", found '%s'", least, most,
                    *text);
    *text = end + strspn(end, " \t");
    return true;
}

static bool is_name(const char *text)
{
    return *text || fail("expected a function's name");
}

static bool is_end(const char *text)
{
    return !*text || fail("expected the end of the line, found '%s'", text);
}

static bool read_context(struct callsite_plan *plan, const char *text)
{
    int64_t last = plan->contexts.count ? plan->contexts.at[plan->contexts.count - 1].number : 0;
    int64_t number;
    if (!take_number(&text, last + 1, INT32_MAX, &number) || !is_end(text))
        return false;
    vec_push(&plan->contexts, (struct plan_context){.number = number});
    return true;
}

static bool read_site(struct plan_context *context, const char *text)
{
    int64_t ordinal;
    if (!take_number(&text, 0, INT32_MAX, &ordinal) || !is_name(text))
        return false;
    vec_push(&context->sites, (struct plan_site){text, ordinal});
    return true;
}

static bool read_clone(struct plan_context *context, const char *text)
{
    int64_t parent, size, earlier = context->clones.count;
    if (!take_number(&text, 0, earlier ? earlier - 1 : 0, &parent) ||
        !take_number(&text, 1, INT32_MAX, &size) || !is_name(text))
        return false;
    for (size_t i = 0; i < context->clones.count; i++)
        if (text_equal(context->clones.at[i].function, text))
            return fail("the context already has a clone of '%s'", text);
    vec_push(&context->clones,
             (struct plan_clone){.function = text, .parent = parent, .size = size});
    return true;
}

static bool read_argument(plan_arguments *arguments, const char *text)
{
    int64_t position, value;
    int64_t least = arguments->count ? arguments->at[arguments->count - 1].position + 1 : 0;
    if (!take_number(&text, least, UINT8_MAX, &position) ||
        !take_number(&text, INT32_MIN, INT32_MAX, &value) || !is_end(text))
        return false;
    vec_push(arguments, (struct plan_argument){position, value});
    return true;
}

static bool read_line(struct callsite_plan *plan, const char *key, const char *text)
{
    if (text_equal(key, "size"))
        return take_number(&text, 0, INT64_MAX, (int64_t *)&plan->program_size) && is_end(text);
    if (text_equal(key, "context"))
        return read_context(plan, text);
    if (!plan->contexts.count)
        return fail("'%s' comes before any context", key);
    struct plan_context *context = &plan->contexts.at[plan->contexts.count - 1];
    if (text_equal(key, "site"))
        return read_site(context, text);
    if (text_equal(key, "clone"))
        return read_clone(context, text);
    if (!context->clones.count)
        return fail("'%s' comes before any clone", key);
    struct plan_clone *clone = &context->clones.at[context->clones.count - 1];
    return read_argument(text_equal(key, "fix") ? &clone->fixed : &clone->watched, text);
}

bool callsite_plan_read(const char *path, struct callsite_plan *plan)
{
    const struct settings_format format = {
        .name = "temper-callsites",
        .version = 1,
        .once = LIST("size"),
        .repeated = LIST("context", "site", "clone", "watch", "fix"),
    };
    struct settings settings;
    if (!settings_read(path, &format, &settings))
        return false;
    size_t clones = 0;
    for (const struct setting *line = settings.at; line < settings.at + settings.count; line++) {
        clones += text_equal(line->key, "clone");
        if (clones > PLAN_MAX_CLONES)
            return fail("cannot read '%s': it has over %d clones", path, PLAN_MAX_CLONES);
        if (!read_line(plan, line->key, line->value))
            return settings_blame(&settings, line);
    }
    for (size_t i = 0; i < plan->contexts.count; i++) {
        const struct plan_context *context = &plan->contexts.at[i];
        if (!context->sites.count || !context->clones.count)
            return fail("cannot read '%s': context %u needs a site and a clone", path,
                        context->number);
    }
    return true;
}

static void write_arguments(struct buffer *text, const char *key, const plan_arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        buffer_printf(text, "%s %u %d\n", key, arguments->at[i].position, arguments->at[i].value);
}

static void write_context(struct buffer *text, const struct plan_context *context)
{
    buffer_printf(text, "\ncontext %u\n", context->number);
    for (size_t i = 0; i < context->sites.count; i++)
        buffer_printf(text, "site %u %s\n", context->sites.at[i].ordinal,
                      context->sites.at[i].caller);
    for (size_t i = 0; i < context->clones.count; i++) {
        const struct plan_clone *clone = &context->clones.at[i];
        buffer_printf(text, "clone %u %u %s\n", clone->parent, clone->size, clone->function);
        write_arguments(text, "watch", &clone->watched);
        write_arguments(text, "fix", &clone->fixed);
    }
}

bool callsite_plan_write(const char *path, const struct callsite_plan *plan)
{
    struct buffer text = {0};
    buffer_printf(&text, "temper-callsites 1\nsize %" PRIu64 "\n", plan->program_size);
    for (size_t i = 0; i < plan->contexts.count; i++)
        write_context(&text, &plan->contexts.at[i]);
    bool ok = file_write(path, text.bytes, text.size, OUTPUT_CACHED);
    buffer_free(&text);
    return ok;
}

void plan_clone_free(struct plan_clone *clone)
{
    vec_free(&clone->watched);
    vec_free(&clone->fixed);
}

void plan_context_free(struct plan_context *context)
{
    for (size_t i = 0; i < context->clones.count; i++)
        plan_clone_free(&context->clones.at[i]);
    vec_free(&context->clones);
    vec_free(&context->sites);
}

void callsite_plan_free(struct callsite_plan *plan)
{
    for (size_t i = 0; i < plan->contexts.count; i++)
        plan_context_free(&plan->contexts.at[i]);
    vec_free(&plan->contexts);
}
