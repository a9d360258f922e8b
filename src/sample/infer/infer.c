/* Counts from samples of time.
 *
 * Each routine's counts are first estimated from its own samples (costs.c, flow.c). Calls then tie
 * the routines together: how often a routine was entered is evidence about the blocks that call
 * it, and the other way round, and the estimates are made again with that.
 */
#include "sample/infer/callers.h"
#include "sample/infer/costs.h"

#include <math.h>

enum { EXCHANGES = 2 };

/* A call's block is judged by the callee's samples as if they were its own, up to this cost. */
static const double CALLEE_TRUST = 12, MOST_CALLEE_COST = 20;
/* A routine's entries are judged by its callers as by a block of this cost. */
static const double CALLERS_TRUST = 2, CALLERS_COST = 10;
/* The callers' own estimates share out a routine's entries with the weight of this many stacks. */
static const double GUESS_WEIGHT = 3;
/* In samples per unit of cost: below the first, a routine without samples is left out, and below
 * the second, a block is taken never to run. */
static const double LEAST_CALLED = 0.02, LEAST_COUNT = 0.001;

/* A routine that may have run. */
struct subject {
    struct routine *routine;
    struct graph graph;
    struct flow flow;
    evidence_vec evidence;
    size_t own_evidence; /* the rest is from calls */
    double samples;
    double called; /* by the estimates of its direct callers */
    double seen;   /* samples whose caller is known */
    bool open;     /* it may have callers that are not known */
    bool tail_called;
};

struct link {
    struct subject *caller, *callee;
    const struct instruction *call;
    double seen; /* samples of the callee under this call */
    double count;
};

struct inference {
    struct program *program;
    enum event_use use;
    struct subject *subjects; /* one for each routine */
    struct tally seen_calls;
    VEC(struct link) links;
};

static struct subject *subject_of(const struct inference *inference, const struct routine *routine)
{
    return &inference->subjects[routine - inference->program->routines.at];
}

static double block_count(const struct subject *subject, uint32_t block)
{
    return subject->routine->ran ? flow_count(&subject->flow, block) : 0;
}

static struct fit place_samples(struct inference *inference, const module_vec *modules)
{
    const struct program *program = inference->program;
    struct fit fit = {0};
    for (size_t m = 0; m < modules->count; m++) {
        const struct tally *hits = &modules->at[m]->hits;
        for (size_t i = 0; i < hits->count; i++) {
            const struct tally_entry *hit = &hits->at[i];
            struct routine *routine;
            struct instruction *instruction =
                program_instruction(program, program_address(program, hit->first), &routine);
            if (instruction) {
                instruction->hits += hit->count;
                subject_of(inference, routine)->samples += hit->count;
                fit.placed += hit->count;
            } else if (routine) {
                fit.misplaced += hit->count;
            }
        }
    }
    return fit;
}

static void add_direct_links(struct inference *inference, struct subject *caller)
{
    const struct routine *routine = caller->routine;
    for (size_t i = 0; i < routine->code.count; i++) {
        const struct instruction *call = &routine->code.at[i];
        bool direct = call->operation == OP_CALL || call->operation == OP_JUMP;
        const struct routine *callee = direct && call->block != WORLD
                                           ? program_callee(inference->program, call->target)
                                           : NULL;
        if (!callee || (callee == routine && call->operation == OP_JUMP))
            continue;
        struct link link = {caller, subject_of(inference, callee), call,
                            tally_get(&inference->seen_calls, call->address, callee->start), 0};
        link.callee->tail_called |= call->operation == OP_JUMP;
        vec_push(&inference->links, link);
    }
    for (size_t i = 0; i < routine->tables.count; i++) {
        const struct routine *taken = program_callee(inference->program, routine->tables.at[i]);
        if (taken)
            subject_of(inference, taken)->open = true;
    }
}

static void add_indirect_links(struct inference *inference)
{
    const struct program *program = inference->program;
    const struct tally *calls = &inference->seen_calls;
    for (size_t i = 0; i < calls->count; i++) {
        struct tally_entry seen = calls->at[i];
        struct routine *caller;
        const struct instruction *call = program_instruction(program, seen.first, &caller);
        struct subject *callee = subject_of(inference, program_routine(program, seen.second));
        callee->seen += seen.count;
        callee->open |= !call;
        /* After a tail call, the return address is still that of the call before it. */
        if (call && call->operation == OP_INDIRECT_CALL && (callee->open || !callee->tail_called) &&
            callee->routine->ran) {
            vec_push(&inference->links,
                     (struct link){subject_of(inference, caller), callee, call, seen.count, 0});
            callee->open = true;
        }
    }
}

static int by_call(const void *a, const void *b)
{
    const struct link *x = a, *y = b;
    int order = address_order(&x->call->address, &y->call->address);
    return order ? order : address_order(&x->callee->routine->start, &y->callee->routine->start);
}

static void start_subject(struct inference *inference, struct subject *subject)
{
    struct routine *routine = subject->routine;
    routine->ran = true;
    routine_decode(inference->program, routine);
    graph_build(&subject->graph, inference->program, routine);
    flow_open(&subject->flow, &subject->graph);
    gather_evidence(routine, &subject->graph, inference->use, &subject->evidence);
    subject->own_evidence = subject->evidence.count;
    add_direct_links(inference, subject);
}

static void add_evidence(struct subject *subject, uint32_t node, double count, double cost,
                         double trust)
{
    if (subject->routine->ran)
        vec_push(&subject->evidence, (struct evidence){node, count * cost, cost, trust});
}

/* Gives each link the callee's view of its count. */
static void share_entries(struct inference *inference)
{
    struct link *end = inference->links.at + inference->links.count;
    for (size_t i = 0; i < inference->program->routines.count; i++)
        inference->subjects[i].called = 0;
    for (struct link *link = inference->links.at; link < end; link++)
        if (link->call->operation != OP_INDIRECT_CALL)
            link->callee->called += block_count(link->caller, link->call->block);
    for (struct link *link = inference->links.at; link < end; link++) {
        const struct subject *callee = link->callee;
        double entries = block_count(callee, WORLD), guessed = 0;
        if (link->call->operation != OP_INDIRECT_CALL && callee->called)
            guessed = block_count(link->caller, link->call->block) /
                      (callee->open ? fmax(callee->called, entries) : callee->called);
        link->count =
            entries * (link->call->operation == OP_JUMP
                           ? guessed
                           : (link->seen + GUESS_WEIGHT * guessed) / (callee->seen + GUESS_WEIGHT));
    }
}

/* The links of one call instruction. */
struct site {
    size_t end;
    double count, samples;
};

static struct site site_at(const struct inference *inference, size_t first)
{
    struct site site = {.end = first};
    const struct link *links = inference->links.at;
    for (; site.end < inference->links.count && links[site.end].call == links[first].call;
         site.end++) {
        const struct link *link = &links[site.end];
        site.count += link->count;
        if (link->count)
            site.samples += link->callee->samples * link->count / block_count(link->callee, WORLD);
    }
    return site;
}

static void inform_callers(struct inference *inference)
{
    for (size_t i = 0; i < inference->links.count;) {
        const struct link *link = &inference->links.at[i];
        struct site site = site_at(inference, i);
        /* An indirect call may have targets in other files, which are not seen. */
        bool partial = link->call->operation == OP_INDIRECT_CALL &&
                       site.count < block_count(link->caller, link->call->block) / 2;
        if (site.count && !partial)
            add_evidence(link->caller, link->call->block, site.count,
                         fmin(MOST_CALLEE_COST, site.samples / site.count), CALLEE_TRUST);
        i = site.end;
    }
}

static void inform_callee(struct inference *inference, struct subject *subject)
{
    /* Where there may be other callers, the known ones give only a lower bound. */
    bool telling = subject->called > (subject->open ? block_count(subject, WORLD) : 0);
    if (!subject->routine->ran && subject->called > LEAST_CALLED)
        start_subject(inference, subject);
    if (telling)
        add_evidence(subject, WORLD, subject->called, CALLERS_COST, CALLERS_TRUST);
}

static void exchange_evidence(struct inference *inference)
{
    size_t count = inference->program->routines.count;
    share_entries(inference);
    for (size_t i = 0; i < count; i++)
        inference->subjects[i].evidence.count = inference->subjects[i].own_evidence;
    inform_callers(inference);
    for (size_t i = 0; i < count; i++)
        inform_callee(inference, &inference->subjects[i]);
}

static void estimate_all(struct inference *inference)
{
    for (size_t i = 0; i < inference->program->routines.count; i++) {
        struct subject *subject = &inference->subjects[i];
        if (subject->routine->ran)
            flow_estimate(&subject->flow, subject->evidence.at, subject->evidence.count);
    }
}

static uint64_t whole_count(double count, double scale)
{
    return count < LEAST_COUNT ? 0 : (uint64_t)fmin(count * scale + 0.5, 1e15);
}

static void publish(struct inference *inference, double scale)
{
    share_entries(inference);
    struct site site = {0};
    for (size_t i = 0; i < inference->links.count; i++) {
        const struct link *link = &inference->links.at[i];
        if (i == site.end)
            site = site_at(inference, i);
        double count = block_count(link->caller, link->call->block);
        if (link->call->operation == OP_INDIRECT_CALL)
            count = link->count * fmin(1, count / site.count);
        struct call call = {link->call->address, link->callee->routine, whole_count(count, scale)};
        if (call.count)
            vec_push(&link->caller->routine->calls, call);
    }
    for (size_t i = 0; i < inference->program->routines.count; i++) {
        struct subject *subject = &inference->subjects[i];
        struct routine *routine = subject->routine;
        vec_sort(&routine->calls, address_order);
        routine->entries = whole_count(block_count(subject, WORLD), scale);
        for (size_t j = 0; j < routine->code.count; j++)
            if (routine->code.at[j].block != WORLD)
                routine->code.at[j].count =
                    whole_count(block_count(subject, routine->code.at[j].block), scale);
    }
}

struct fit count_from_samples(struct program *program, const module_vec *modules, double cycles,
                              enum event_use use)
{
    size_t count = program->routines.count;
    struct inference inference = {program, use, .subjects = xcalloc(count, sizeof(struct subject))};
    for (size_t i = 0; i < count; i++)
        inference.subjects[i].routine = &program->routines.at[i];
    for (size_t i = 0; i < program->pointed_at.count; i++)
        subject_of(&inference, program_routine(program, program->pointed_at.at[i]))->open = true;
    struct fit fit = place_samples(&inference, modules);
    find_callers(program, modules, &inference.seen_calls);
    for (size_t i = 0; i < count; i++)
        if (inference.subjects[i].samples)
            start_subject(&inference, &inference.subjects[i]);
    add_indirect_links(&inference);
    vec_sort(&inference.links, by_call);
    estimate_all(&inference);
    for (int round = 0; round < EXCHANGES; round++) {
        exchange_evidence(&inference);
        estimate_all(&inference);
    }
    publish(&inference, cycles);
    for (size_t i = 0; i < count; i++) {
        flow_close(&inference.subjects[i].flow);
        graph_free(&inference.subjects[i].graph);
        vec_free(&inference.subjects[i].evidence);
    }
    free(inference.subjects);
    tally_free(&inference.seen_calls);
    vec_free(&inference.links);
    return fit;
}
