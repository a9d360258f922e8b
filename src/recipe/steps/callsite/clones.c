#include "recipe/steps/callsite/clones.h"

#include "profile/names.h"
#include "profile/sites.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

/* A call that is made direct, or a copy of known size, saves about this many taken branches. */
enum { VALUE_WEIGHT = 8 };

static bool take_number(const char **text, unsigned *number)
{
    char *end;
    *number = strtoul(*text, &end, 10);
    bool ok = isdigit((unsigned char)**text) && *end == '.';
    *text = end + ok;
    return ok;
}

bool clone_name_parse(const char *name, struct clone_name *parsed)
{
    const char *mark = strstr(name_without_file(name), CLONE_MARK);
    if (!mark)
        return false;
    *parsed = (struct clone_name){mark - name, .caller = mark + strlen(CLONE_MARK)};
    return take_number(&parsed->caller, &parsed->context) &&
           take_number(&parsed->caller, &parsed->ordinal);
}

static uint64_t original_hash(const struct record *record)
{
    struct clone_name clone;
    return clone_name_parse(record->name, &clone) ? name_hash(record->name, clone.original_length)
                                                  : record->name_hash;
}

struct record *pool_find(const struct profile *pool, const struct record *record)
{
    struct record *found = profile_find(pool, original_hash(record), record->hash);
    return found && records_share_shape(found, record) ? found : NULL;
}

/* Whether `record` is an original whose own counts are in another record. */
static bool was_lent_counts(const struct profile *profile, const struct record *record)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s" CLONE_MARK "0.0.", record->name);
    bool lent = profile_find(profile, name_hash(name.bytes, name.size), record->hash);
    buffer_free(&name);
    return lent;
}

void callsites_pool(const struct profile *profile, struct profile *pool)
{
    struct clone_name clone;
    struct buffer name = {0};
    for (size_t i = 0; i < profile->records.count; i++) {
        struct record record = profile->records.at[i];
        if (!clone_name_parse(record.name, &clone))
            continue;
        name.size = 0;
        buffer_add(&name, record.name, clone.original_length);
        record.name = buffer_text(&name);
        record.name_length = name.size;
        record.name_hash = name_hash(name.bytes, name.size);
        profile_add(pool, &record, 1);
    }
    buffer_free(&name);
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct record *record = &profile->records.at[i];
        if (profile_find(pool, record->name_hash, record->hash) &&
            !was_lent_counts(profile, record))
            profile_add(pool, record, 1);
    }
}

/* How many of the site's counts have no match in a scaled copy of `other`. */
static double site_excess(const struct site *site, const struct site *other)
{
    double whole = site_total(other), scale = whole ? site_total(site) / whole : 0, excess = 0;
    for (uint32_t i = 0; i < site->count; i++) {
        double expected = 0;
        for (uint32_t k = 0; k < other->count; k++)
            if (other->values[k].value == site->values[i].value)
                expected += scale * other->values[k].count;
        excess += fmax(0, site->values[i].count - expected);
    }
    return excess;
}

struct difference record_difference(const struct record *record, const struct record *other)
{
    double total = record_total(record), whole = record_total(other), moved = 0;
    double scale = whole ? total / whole : 0;
    for (uint32_t i = 0; i < record->counter_count; i++)
        moved += fmax(0, record->counters[i] - scale * other->counters[i]);
    double values = 0, values_moved = 0;
    for (size_t i = 0; i < record_site_total(record); i++) {
        values += site_total(&record->sites[i]);
        values_moved += site_excess(&record->sites[i], &other->sites[i]);
    }
    return (struct difference){
        .share = fmax(total ? moved / total : 0, values ? values_moved / values : 0),
        .weight = moved + VALUE_WEIGHT * values_moved,
    };
}

struct row {
    const struct record *all, *record;
    uint64_t all_total, total;
};

static int hottest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->all_total != b->all_total)
        return a->all_total < b->all_total ? 1 : -1;
    if (a->all != b->all)
        return a->all < b->all ? -1 : 1;
    return a->total != b->total ? (a->total < b->total ? 1 : -1)
                                : strcmp(a->record->name, b->record->name);
}

/* The name of the commonest target of the record's indirect calls, or NULL. */
static const char *main_target(const struct record *record, const struct table *symbols)
{
    struct value best = {0};
    for (uint32_t i = 0; i < record->site_counts[VALUE_CALL_TARGET]; i++) {
        struct value commonest = site_commonest(&record->sites[i]);
        best = commonest.count > best.count ? commonest : best;
    }
    return best.count ? symbol_find(symbols, best.value) : NULL;
}

static void show_row(struct printer *printer, const struct row *row, const struct table *symbols)
{
    struct buffer text = {0};
    struct clone_name clone;
    print_format(printer, "  %14" PRIu64 " %14" PRIu64 " %9.1f%%  ", row->total,
                 record_hottest(row->record), 100 * record_difference(row->record, row->all).share);
    if (clone_name_parse(row->record->name, &clone) && clone.context)
        print_format(printer, "%s, call %u",
                     name_demangle(&text, clone.caller, strlen(clone.caller)), clone.ordinal + 1);
    else
        print_text(printer, "(other callers)");
    const char *target = main_target(row->record, symbols);
    if (target)
        print_format(printer, "; mostly calls %s", name_demangle(&text, target, strlen(target)));
    print_char(printer, '\n');
    buffer_free(&text);
}

void callsites_show(const struct profile *profile, struct printer *printer)
{
    struct profile pool = {0};
    callsites_pool(profile, &pool);
    VEC(struct row) rows = {0};
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct record *record = &profile->records.at[i], *all = pool_find(&pool, record);
        if (all && record_total(record) && !was_lent_counts(profile, record) &&
            !record_is_context_sensitive(record))
            vec_push(&rows, (struct row){all, record, record_total(all), record_total(record)});
    }
    vec_sort(&rows, hottest_first);

    struct table symbols = profile_symbols(profile);
    struct buffer text = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const struct record *all = rows.at[i].all;
        if (i == 0 || all != rows.at[i - 1].all)
            print_format(printer, "%s%s\n  %14s %14s %10s  %s\n", i ? "\n" : "",
                         name_demangle(&text, all->name, all->name_length), "Counts", "Hottest",
                         "Differs", "Caller");
        show_row(printer, &rows.at[i], &symbols);
    }
    if (!rows.count)
        print_text(printer, "No function has counts per caller. The step 'callsite' makes them.\n");
    buffer_free(&text);
    table_free(&symbols);
    vec_free(&rows);
    profile_free(&pool);
}
