/* Deciding which clones to keep, once training has shown how each behaves. */
#include "base/text.h"
#include "profile/names.h"
#include "recipe/steps/callsite/clones.h"

/* Records that differ by less are alike. */
static const double alike = 0.05;

/* As shares of all counts: the least that a clone must gain, and the gain over all of a function's
 * contexts that puts them outside the budget. */
static const double least_gain = 0.0005, decisive_gain = 0.1;

/* The share of a clone's counts that a fixed argument is taken to save. */
static const double gain_of_fixing = 0.25;

/* What clones may add to the program's size: a share, and a little for the smallest programs. */
enum { BUDGET_PERCENT = 3, BUDGET_EXTRA = 200 };

/* An original that lost nearly all its calls would be built as cold code, yet other workloads may
 * call it. It is lent this fraction of its clones' counts. */
enum { LENT_FRACTION = 256 };

struct member {
    struct plan_clone *clone;
    const struct record *record; /* NULL if training has none */
    bool kept;
    unsigned position; /* among those kept */
};

struct verdict {
    struct plan_context *context;
    struct member *members;
    double gain;
    uint64_t size;               /* of the members that are kept */
    const struct verdict *owner; /* takes its calls: itself, an alike one, or NULL for none */
};

struct fold {
    struct profile *profile;
    struct profile pool;
    double total;
    VEC(struct verdict) verdicts;
    struct table by_number;
};

static bool is_watch_record(const struct record *record)
{
    return strstr(name_without_file(record->name), WATCH_MARK);
}

static bool is_function(void *context, const struct record *record)
{
    (void)context;
    return !is_watch_record(record);
}

/* The member that a profile's name belongs to, or NULL. */
static struct member *find_member(const struct fold *fold, const char *name,
                                  const struct verdict **verdict, struct clone_name *parsed)
{
    if (!clone_name_parse(name, parsed) ||
        !(*verdict = table_get(&fold->by_number, parsed->context).pointer))
        return NULL;
    const char *key = plan_key(name);
    size_t length = name + parsed->original_length - key;
    for (size_t i = 0; i < (*verdict)->context->clones.count; i++) {
        struct member *member = &(*verdict)->members[i];
        if (strncmp(member->clone->function, key, length) == 0 && !member->clone->function[length])
            return member;
    }
    return NULL;
}

static void fix_arguments(const struct profile *profile, const struct plan_context *context,
                          struct plan_clone *clone, const char *original)
{
    const char *name = plan_watch_name(original, context);
    size_t count = 1 + 2 * clone->watched.count; /* It serves as the record's hash too. */
    const struct record *record = profile_find(profile, name_hash(name, strlen(name)), count);
    if (!record || record->counter_count != count || !record->counters[0])
        return;
    uint64_t calls = record->counters[0];
    for (size_t i = 0; i < clone->watched.count; i++) {
        uint64_t sum = record->counters[1 + 2 * i], digests = record->counters[2 + 2 * i];
        int32_t value = (int32_t)(sum / calls);
        if (sum % calls == 0 && digests == calls * watch_digest(value) &&
            llabs(value) <= clone->watched.at[i].value)
            vec_push(&clone->fixed, (struct plan_argument){clone->watched.at[i].position, value});
    }
}

static void gather(struct fold *fold, struct callsite_plan *plan)
{
    vec_reserve(&fold->verdicts, plan->contexts.count);
    for (size_t i = 0; i < plan->contexts.count; i++) {
        struct plan_context *context = &plan->contexts.at[i];
        struct member *members = forever_alloc(context->clones.count * sizeof *members);
        for (size_t k = 0; k < context->clones.count; k++)
            members[k].clone = &context->clones.at[k];
        vec_push(&fold->verdicts, (struct verdict){.context = context, .members = members});
        table_put(&fold->by_number, context->number)->pointer = &fold->verdicts.at[i];
    }
    for (size_t i = 0; i < fold->profile->records.count; i++) {
        const struct record *record = &fold->profile->records.at[i];
        const struct verdict *verdict;
        struct clone_name name;
        struct member *member = find_member(fold, record->name, &verdict, &name);
        if (member && !member->record && record_total(record) && pool_find(&fold->pool, record)) {
            member->record = record;
            fix_arguments(fold->profile, verdict->context, member->clone,
                          text_copy(record->name, name.original_length));
        }
        if (!is_watch_record(record))
            fold->total += record_total(record);
    }
}

static double gain_of(const struct fold *fold, const struct member *member)
{
    if (!member->record)
        return 0;
    struct difference difference =
        record_difference(member->record, pool_find(&fold->pool, member->record));
    double gain = difference.share < alike ? 0 : difference.weight;
    if (member->clone->fixed.count)
        gain += gain_of_fixing * record_total(member->record);
    return gain / fold->total;
}

/* Keeps the members that gain, and those through which they are reached. */
static void judge(const struct fold *fold, struct verdict *verdict)
{
    for (size_t i = verdict->context->clones.count; i-- > 0;) {
        struct member *member = &verdict->members[i];
        double gain = gain_of(fold, member);
        if (gain < least_gain && !member->kept)
            continue;
        member->kept = verdict->members[member->clone->parent].kept = true;
        verdict->gain += gain;
        verdict->size += (uint64_t)member->clone->size * (member->clone->fixed.count ? 2 : 1);
    }
}

static bool are_alike_members(const struct member *a, const struct member *b)
{
    const plan_arguments *x = &a->clone->fixed, *y = &b->clone->fixed;
    if (!text_equal(a->clone->function, b->clone->function) || a->kept != b->kept)
        return false;
    if (!a->kept)
        return true;
    return a->record && b->record && a->record->hash == b->record->hash && x->count == y->count &&
           (!x->count || memcmp(x->at, y->at, x->count * sizeof *x->at) == 0) &&
           record_difference(a->record, b->record).share < alike;
}

static bool are_alike(const struct verdict *a, const struct verdict *b)
{
    size_t count = a->context->clones.count;
    for (size_t i = 0; i < count && count == b->context->clones.count; i++)
        if (!are_alike_members(&a->members[i], &b->members[i]))
            return false;
    return count == b->context->clones.count;
}

static void join_or_own(struct fold *fold, struct verdict *verdict)
{
    if (!verdict->size)
        return;
    verdict->owner = verdict;
    for (struct verdict *other = fold->verdicts.at; other < verdict; other++) {
        if (other->owner == other && are_alike(verdict, other)) {
            verdict->owner = other;
            other->gain += verdict->gain;
            for (size_t i = 0; i < verdict->context->sites.count; i++)
                vec_push(&other->context->sites, verdict->context->sites.at[i]);
            return;
        }
    }
}

static int by_gain_for_size(const void *left, const void *right)
{
    const struct verdict *a = *(struct verdict *const *)left, *b = *(struct verdict *const *)right;
    double x = a->gain / a->size, y = b->gain / b->size;
    return x != y ? (x < y) - (x > y) : (a > b) - (a < b);
}

static bool is_decisive(struct verdict *const *owners, size_t count, const struct verdict *verdict)
{
    double gain = 0;
    for (size_t i = 0; i < count; i++)
        if (text_equal(owners[i]->members->clone->function, verdict->members->clone->function))
            gain += owners[i]->gain;
    return gain >= decisive_gain;
}

static void apply_budget(struct fold *fold, uint64_t budget)
{
    VEC(struct verdict *) owners = {0};
    for (size_t i = 0; i < fold->verdicts.count; i++)
        if (fold->verdicts.at[i].owner == &fold->verdicts.at[i])
            vec_push(&owners, &fold->verdicts.at[i]);
    vec_sort(&owners, by_gain_for_size);
    for (size_t i = 0; i < owners.count; i++) {
        struct verdict *verdict = owners.at[i];
        if (verdict->size <= budget)
            budget -= verdict->size;
        else if (is_decisive(owners.at, owners.count, verdict))
            budget = 0;
        else
            verdict->owner = NULL;
    }
    vec_free(&owners);
}

static bool rename_clone(void *context, const char *name, struct buffer *renamed)
{
    const struct verdict *verdict;
    struct clone_name parsed;
    const struct member *member = find_member(context, name, &verdict, &parsed);
    if (!member)
        return false;
    const char *original = text_copy(name, parsed.original_length);
    const struct verdict *owner = verdict->owner ? verdict->owner->owner : NULL;
    buffer_add_text(renamed,
                    owner && member->kept ? plan_clone_name(original, owner->context) : original);
    return true;
}

static void drop_members(struct verdict *verdict)
{
    struct plan_context *context = verdict->context;
    unsigned kept = 0;
    for (size_t i = 0; i < context->clones.count; i++) {
        struct member *member = &verdict->members[i];
        if (!member->kept) {
            plan_clone_free(member->clone);
            continue;
        }
        struct plan_clone clone = context->clones.at[i];
        member->position = kept;
        clone.parent = verdict->members[clone.parent].position;
        clone.watched.count = 0;
        context->clones.at[kept++] = clone;
    }
    context->clones.count = kept;
}

static uint64_t lent(uint64_t count, const void *context)
{
    (void)context;
    return count / LENT_FRACTION + (count % LENT_FRACTION != 0);
}

static void lend_counts(struct profile *profile, struct record *all)
{
    const struct record *original = profile_find(profile, all->name_hash, all->hash);
    if (!original || record_total(original) >= record_total(all) / LENT_FRACTION)
        return;
    struct record own = *original;
    own.name = text_format("%s" CLONE_MARK "0.0.", original->name);
    own.name_length = strlen(own.name);
    own.name_hash = name_hash(own.name, own.name_length);
    profile_add(profile, &own, 1);

    record_map_counts(all, lent, NULL);
    profile_add(profile, all, 1);
}

static void lend_to_originals(struct profile *profile)
{
    struct profile pool = {0};
    callsites_pool(profile, &pool);
    for (size_t i = 0; i < pool.records.count; i++)
        lend_counts(profile, &pool.records.at[i]);
    profile_free(&pool);
}

void callsites_fold(struct profile *profile, struct callsite_plan *plan)
{
    struct fold fold = {.profile = profile};
    callsites_pool(profile, &fold.pool);
    gather(&fold, plan);
    for (size_t i = 0; i < fold.verdicts.count; i++) {
        judge(&fold, &fold.verdicts.at[i]);
        join_or_own(&fold, &fold.verdicts.at[i]);
    }
    apply_budget(&fold, plan->program_size / 100 * BUDGET_PERCENT + BUDGET_EXTRA);

    profile_filter(profile, is_function, NULL);
    profile_rename(profile, rename_clone, &fold);
    lend_to_originals(profile);

    plan->contexts.count = 0;
    for (size_t i = 0; i < fold.verdicts.count; i++) {
        struct verdict *verdict = &fold.verdicts.at[i];
        if (verdict->owner == verdict) {
            drop_members(verdict);
            plan->contexts.at[plan->contexts.count++] = *verdict->context;
        } else {
            plan_context_free(verdict->context);
        }
    }
    profile_free(&fold.pool);
    vec_free(&fold.verdicts);
    table_free(&fold.by_number);
}
