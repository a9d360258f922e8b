#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/units.h"
#include "cli/protect.h"
#include "repo/counters.h"
#include "repo/layout.h"
#include "repo/upkeep.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

static void print_level(const char *name, uint64_t hits, uint64_t misses)
{
    printf("%-20s%" PRIu64 " of %" PRIu64, name, hits, hits + misses);
    if (hits + misses)
        printf(" (%.1f%%)", 100.0 * (double)hits / (double)(hits + misses));
    putchar('\n');
}

static void print_reasons(const struct counters *counters, const char *title, int first, int end)
{
    for (int i = first; i < end; i++) {
        if (!counters->of[i])
            continue;
        if (title)
            printf("\n%s\n", title);
        title = NULL;
        printf("%8" PRIu64 "  %-17s%s\n", counters->of[i], counter_name(i), reason_text(i));
    }
}

static void print_stats(const char *folder, const struct counters *counters, uint64_t limit)
{
    const uint64_t *of = counters->of;
    printf("repository          %s\n", folder);
    printf("size                %s of %s\n", format_size(repo_bytes(folder)), format_size(limit));
    printf("compiles            %" PRIu64 "\n", of[COUNT_COMPILES]);
    print_level("module hits", of[COUNT_MODULE_HITS], of[COUNT_MODULE_MISSES]);
    print_level("optimiser hits", of[COUNT_OPTIMISER_HITS], of[COUNT_OPTIMISER_MISSES]);
    print_level("code hits", of[COUNT_CODE_HITS], of[COUNT_CODE_MISSES]);
    printf("duplicates avoided  %" PRIu64 "\n", of[COUNT_DUPLICATES]);
    printf("time saved          %s\n", format_duration((double)of[COUNT_MICROSECONDS_SAVED] / 1e6));
    print_reasons(counters, "Compiles that could not use every level:", FIRST_REASON,
                  FIRST_FUNCTION_REASON);
    print_reasons(counters, "Work on functions that could not be stored:", FIRST_FUNCTION_REASON,
                  COUNTERS);
}

static void print_json(const char *folder, const struct counters *counters, uint64_t limit)
{
    printf("{\n  \"version\": 1,\n  \"bytes\": %" PRIu64 ",\n  \"max_bytes\": %" PRIu64,
           repo_bytes(folder), limit);
    for (int i = COUNT_COMPILES; i < FIRST_REASON; i++)
        printf(",\n  \"%s\": %" PRIu64, counter_name(i), counters->of[i]);
    printf(",\n  \"reasons\": {");
    for (int i = FIRST_REASON; i < COUNTERS; i++)
        printf("%s\n    \"%s\": %" PRIu64, i > FIRST_REASON ? "," : "", counter_name(i),
               counters->of[i]);
    puts("\n  }\n}");
}

static bool stats(const struct args *args, const char *folder)
{
    uint64_t limit;
    if (!repo_limit(folder, &limit))
        return false;
    struct counters counters = counters_read(folder);
    (args_flag(args, "json") ? print_json : print_stats)(folder, &counters, limit);
    return !args_flag(args, "zero") || counters_clear(folder);
}

static bool gc(const struct args *args, const char *folder)
{
    uint64_t limit = args_size(args, "max-size", 0), before = repo_bytes(folder);
    if (limit && limit < REPO_SMALLEST_LIMIT)
        usage_error(args, "--max-size must be at least 1M, or 0 to delete every entry");
    bool ok = repo_create(folder);
    if (!args_value(args, "max-size"))
        ok = ok && repo_limit(folder, &limit);
    else if (limit)
        ok = ok && repo_set_limit(folder, limit);
    if (!ok || !repo_collect(folder, limit))
        return false;
    printf("%s before, %s now\n", format_size(before), format_size(repo_bytes(folder)));
    return true;
}

static bool verify(const struct args *args, const char *folder)
{
    (void)args;
    struct inventory inventory = {0};
    if (!repo_inventory(folder, &inventory))
        return false;
    vec_free(&inventory.compilations);
    printf("sound: %" PRIu64 " objects, %" PRIu64 " optimised functions, %" PRIu64
           " compiled functions\n",
           inventory.entries[ENTRY_MODULE], inventory.entries[ENTRY_OPTIMISED],
           inventory.entries[ENTRY_CODE]);
    if (!inventory.damaged_entries && !inventory.damaged_files)
        return true;
    fail("'%s' is damaged: %" PRIu64 " bad entries, %" PRIu64 " files unreadable to their end",
         folder, inventory.damaged_entries, inventory.damaged_files);
    return fail_hint("compiles pass over the damage; 'temper repo gc' removes it");
}

static void print_compilation(const struct compilation *compilation)
{
    char date[32];
    time_t seconds = (time_t)(compilation->time / 1000000);
    strftime(date, sizeof date, "%F %T", localtime(&seconds));
    printf("%.16s  %s  %10s  %s\n", key_text(compilation->key), date,
           format_size(compilation->bytes), compilation->source);
}

static bool is_named(const struct compilation *compilation, const char *name)
{
    return text_equal(compilation->source, path_absolute(name)) ||
           text_ends(compilation->source, text_format("/%s", name)) ||
           (strlen(name) >= 8 && text_starts(key_text(compilation->key), name));
}

/* The newest compilation of the one source that `name` means. */
static const struct compilation *find(const struct inventory *inventory, const char *name)
{
    const struct compilation *newest = NULL;
    for (size_t i = 0; i < inventory->compilations.count; i++) {
        const struct compilation *compilation = &inventory->compilations.at[i];
        if (!is_named(compilation, name))
            continue;
        if (newest && !text_equal(newest->source, compilation->source)) {
            fail("'%s' may mean '%s' or '%s'", name, newest->source, compilation->source);
            return NULL;
        }
        newest = newest ? newest : compilation;
    }
    if (!newest) {
        fail("no stored compilation matches '%s'", name);
        fail_hint("'temper repo export' lists them");
    }
    return newest;
}

static void protect_sources(const struct args *args, const char *folder,
                            const struct inventory *inventory)
{
    struct strings inputs = {0};
    folder_files(folder, &inputs);
    for (size_t i = 0; i < inventory->compilations.count; i++)
        strings_add(&inputs, inventory->compilations.at[i].source);
    strings_extend(&inputs, args->operands.at + 1);
    for (size_t i = 0; i < inputs.count; i++)
        protect_file(args, "output", inputs.at[i]);
}

static bool export(const struct args *args, const char *folder)
{
    const char *name = args->operands.count > 1 ? args->operands.at[1] : NULL;
    const char *output = name ? args_required(args, "output") : NULL;
    if (!name && args_value(args, "output"))
        usage_error(args, "name the source file or the key to export");
    struct inventory inventory = {0};
    bool ok = repo_inventory(folder, &inventory);
    if (ok && name) {
        protect_sources(args, folder, &inventory);
        const struct compilation *compilation = find(&inventory, name);
        ok = compilation && repo_export(folder, compilation->key, output);
    }
    for (size_t i = 0; ok && !name && i < inventory.compilations.count; i++)
        print_compilation(&inventory.compilations.at[i]);
    vec_free(&inventory.compilations);
    return ok;
}

static const struct action {
    const char *name;
    bool (*run)(const struct args *args, const char *folder);
    const char *options; /* beside --repo */
    size_t operands;     /* at most, with its name */
} actions[] = {
    {"stats", stats, "json zero", 1},
    {"gc", gc, "max-size", 1},
    {"verify", verify, "", 1},
    {"export", export, "output", 2},
};

static const struct action *choose_action(const struct args *args)
{
    const struct action *action = NULL;
    for (size_t i = 0; args->operands.count && i < COUNT(actions); i++)
        if (text_equal(actions[i].name, args->operands.at[0]))
            action = &actions[i];
    if (!action)
        usage_error(args, "expected stats, gc, verify or export");
    if (args->operands.count > action->operands)
        usage_error(args, "unexpected argument '%s'", args->operands.at[action->operands]);
    for (size_t i = 0; i < args->given_count; i++) {
        const char *option = args->given[i].option->name;
        if (!text_equal(option, "repo") && !strstr(action->options, option))
            usage_error(args, "--%s does not apply to '%s'", option, action->name);
    }
    return action;
}

static int run(const struct args *args)
{
    const struct action *action = choose_action(args);
    const char *named = args_value(args, "repo");
    const char *folder = named ? named : repo_default_folder();
    /* The default is simply empty until the first compile; a named one may be mistyped. */
    if (named && !repo_exists(named) && !args_value(args, "max-size"))
        return command_status(fail("there is no repository in '%s'", named));
    return command_status(folder && action->run(args, folder));
}

static const struct option options[] = {
    {"repo", "DIR", "the repository (default: $TEMPER_REPO, or ~/.cache/temper/repo)", NULL},
    {"json", NULL, "stats: print JSON", NULL},
    {"zero", NULL, "stats: reset the counters after printing them", NULL},
    {"max-size", "SIZE", "gc: set the size limit (at first 5G); 0 only deletes every entry", NULL},
    {"output", "FILE", "export: the object to write", "o"},
    {0},
};

const struct command repo_command = {
    .name = "repo",
    .summary = "inspect and trim the repository of compiled functions",
    .usage = "stats [--repo DIR] [--json] [--zero]\n"
             "gc [--repo DIR] [--max-size SIZE]\n"
             "verify [--repo DIR]\n"
             "export [--repo DIR] [--output FILE SOURCE|KEY]",
    .description =
        "'stats' shows hits, time saved and the reasons for misses. 'gc' drops damaged\n"
        "entries, and the oldest ones above the size limit. 'verify' checks every entry.\n"
        "'export' lists the stored compilations, or writes one out as an object.",
    .example = "temper repo stats\n"
               "temper repo gc --max-size 2G\n"
               "temper repo export --output parser.o src/parser.c",
    .options = options,
    .run = run,
};
