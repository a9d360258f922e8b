#include "sample/record/tracker.h"

/* Some files have no rounds, or very long ones. */
enum { LONGEST_QUEUE = 48 << 20 };
enum { MOST_STACK_CANDIDATES = 6, MOST_CALLERS = 1 << 20 };

/* Only the scale of a profile's counts depends on these. */
static const double CYCLES_PER_NANOSECOND = 3, USUAL_PERIOD = 1e6;

static struct cursor body_of(const uint8_t *record)
{
    return (struct cursor){record + RECORD_HEADER, record + load16(record + 6), false};
}

static void count_branches(const struct space *space, const struct sample_fields *fields,
                           uint64_t number)
{
    const struct mapping *to = NULL, *from = NULL;
    /* The newest branch comes first: the code from one's target ran to the source before it. */
    for (uint64_t i = 0, later_source = 0; i < fields->branch_count; i++) {
        const uint8_t *branch = fields->branches + i * BRANCH_SIZE;
        uint64_t source = load64(branch), target = load64(branch + 8);
        if (!mapping_holds(to, target))
            to = space_find(space, target);
        if (!mapping_holds(from, source))
            from = space_find(space, source);
        if (to) {
            struct module *module = to->module;
            uint64_t offset = mapping_offset(to, target);
            tally_add(&module->branches,
                      from && from->module == module ? mapping_offset(from, source) : OUTSIDE,
                      offset, 1);
            if (mapping_holds(to, later_source) && later_source >= target)
                tally_add(&module->ranges, offset, mapping_offset(to, later_source), 1);
            module->samples += module->last_sample != number;
            module->last_sample = number;
        }
        later_source = source;
    }
}

/* Returns whether `caller` points into code. */
static bool count_caller(const struct space *space, const struct mapping *mapping, uint64_t ip,
                         uint64_t caller, unsigned slot)
{
    bool inside = mapping_holds(mapping, caller);
    if (!inside && !space_find(space, caller))
        return false;
    struct tally *callers = &mapping->module->callers;
    uint64_t first = mapping_offset(mapping, ip);
    uint64_t second = (inside ? mapping_offset(mapping, caller) : OUTSIDE) << SLOT_BITS | slot;
    if (callers->count < MOST_CALLERS || tally_get(callers, first, second))
        tally_add(callers, first, second, 1);
    return true;
}

static void count_callers(const struct space *space, const struct mapping *mapping,
                          const struct sample_fields *fields)
{
    for (unsigned i = 0, found = 0;
         i < fields->stack_words && i < STACK_WORDS && found < MOST_STACK_CANDIDATES; i++)
        found += count_caller(space, mapping, fields->ip, load64(fields->stack + 8 * i), i);
    /* A chain in user code is a marker, the sampled address, and its callers. */
    if (fields->chain_words >= 3 && load64(fields->chain + 8) == fields->ip)
        count_caller(space, mapping, fields->ip, load64(fields->chain + 16), SLOT_CHAIN);
}

static bool apply_sample(struct tracker *tracker, const struct event *event, struct cursor body)
{
    struct recording *recording = tracker->recording;
    struct sample_fields fields;
    if (!sample_fields(event, body, &fields))
        return fail("a sample of %zu bytes is too short for its fields", cursor_left(&body));
    recording->samples++;
    recording->cycles_sampled += (fields.period ? fields.period : USUAL_PERIOD) *
                                 (event->use == USE_CLOCK ? CYCLES_PER_NANOSECOND : 1);
    const struct space *space = space_of(&tracker->spaces, fields.pid);
    if (event->use == USE_BRANCHES) {
        count_branches(space, &fields, recording->samples);
        return true;
    }
    const struct mapping *mapping = space_find(space, fields.ip);
    if (mapping) {
        mapping->module->samples++;
        tally_add(&mapping->module->hits, mapping_offset(mapping, fields.ip), 0, 1);
        count_callers(space, mapping, &fields);
    }
    return true;
}

static bool apply_mapping(struct tracker *tracker, const uint8_t *record)
{
    struct cursor body = body_of(record);
    uint16_t misc = load16(record + 4);
    uint32_t pid = cursor_u64(&body);
    struct mapping mapping = {.start = cursor_u64(&body)};
    mapping.end = mapping.start + cursor_u64(&body);
    mapping.offset = cursor_u64(&body);
    struct build_id build_id = {0};
    if (load32(record) == PERF_RECORD_MMAP2) {
        const uint8_t *identity = cursor_take(&body, 1, 32);
        if (identity && misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
            build_id = build_id_from(identity + 4, identity[0]);
    }
    if (body.overrun)
        return fail("a mapping's record is cut short");
    const char *path = (const char *)body.at;
    size_t length = strnlen(path, cursor_left(&body));
    if (length > 1 && path[0] == '/' && path[1] != '/' && !(misc & PERF_RECORD_MISC_MMAP_DATA))
        mapping.module = recording_module(tracker->recording, path, length, build_id);
    space_map(space_of(&tracker->spaces, pid), mapping);
    return true;
}

static bool apply(struct tracker *tracker, const struct event *event, const uint8_t *record)
{
    struct cursor body = body_of(record);
    uint32_t type = load32(record);
    if (type == PERF_RECORD_SAMPLE)
        return apply_sample(tracker, event, body);
    if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2)
        return apply_mapping(tracker, record);
    uint32_t pid = cursor_u32(&body), parent = cursor_u32(&body), thread = cursor_u32(&body);
    struct space *space = space_of(&tracker->spaces, pid);
    if (type == PERF_RECORD_FORK)
        space_fork(space, space_of(&tracker->spaces, parent));
    else if (type == PERF_RECORD_EXIT)
        space_exit(space, thread);
    else if (load16(record + 4) & PERF_RECORD_MISC_COMM_EXEC)
        space_exec(space);
    return true;
}

static int oldest_first(const void *a, const void *b)
{
    const struct queued *x = a, *y = b;
    if (x->time != y->time)
        return x->time < y->time ? -1 : 1;
    return (x->offset > y->offset) - (x->offset < y->offset);
}

static bool flush(struct tracker *tracker, uint64_t limit)
{
    /* Samples alone add up the same in any order. */
    if (tracker->queued_changes)
        vec_sort(&tracker->queue, oldest_first);
    struct buffer bytes = tracker->queue_bytes;
    tracker->queue_bytes = tracker->spare_bytes;
    tracker->queue_bytes.size = 0;
    tracker->spare_bytes = bytes;
    size_t count = tracker->queue.count;
    tracker->queue.count = tracker->queued_changes = 0;
    for (size_t i = 0; i < count; i++) {
        struct queued item = tracker->queue.at[i];
        const uint8_t *record = (const uint8_t *)bytes.bytes + item.offset;
        if (item.time <= limit) {
            if (!apply(tracker, &tracker->events.all.at[item.event], record))
                return false;
            continue;
        }
        item.offset = tracker->queue_bytes.size;
        buffer_add(&tracker->queue_bytes, record, load16(record + 6));
        tracker->queue.at[tracker->queue.count++] = item;
        tracker->queued_changes += load32(record) != PERF_RECORD_SAMPLE;
    }
    return true;
}

static bool flush_older_half(struct tracker *tracker)
{
    vec_sort(&tracker->queue, oldest_first);
    return flush(tracker, tracker->queue.at[tracker->queue.count / 2].time);
}

bool tracker_add(struct tracker *tracker, const uint8_t *record)
{
    uint32_t type = load32(record);
    struct cursor body = body_of(record);
    if (type == PERF_RECORD_LOST) {
        cursor_u64(&body);
        tracker->recording->lost += cursor_u64(&body);
    }
    if (type != PERF_RECORD_SAMPLE && type != PERF_RECORD_MMAP && type != PERF_RECORD_MMAP2 &&
        type != PERF_RECORD_COMM && type != PERF_RECORD_FORK && type != PERF_RECORD_EXIT)
        return true;
    const struct event *event = record_event(&tracker->events, type, body);
    if (!event ||
        (type == PERF_RECORD_SAMPLE && (!event->use || event->use != tracker->events.best)))
        return true;
    uint64_t time = record_time(event, type, body);
    if (!time)
        return apply(tracker, event, record);
    if (time > tracker->newest)
        tracker->newest = time;
    vec_push(&tracker->queue,
             (struct queued){time, tracker->queue_bytes.size, event - tracker->events.all.at});
    buffer_add(&tracker->queue_bytes, record, load16(record + 6));
    tracker->queued_changes += type != PERF_RECORD_SAMPLE;
    return tracker->queue_bytes.size + tracker->queue.count * sizeof(struct queued) <
               LONGEST_QUEUE ||
           flush_older_half(tracker);
}

bool tracker_end_round(struct tracker *tracker)
{
    uint64_t limit = tracker->settled;
    tracker->settled = tracker->newest;
    return flush(tracker, limit);
}

bool tracker_finish(struct tracker *tracker)
{
    tracker->recording->use = tracker->events.best;
    return flush(tracker, UINT64_MAX);
}

void tracker_free(struct tracker *tracker)
{
    events_free(&tracker->events);
    spaces_free(&tracker->spaces);
    vec_free(&tracker->queue);
    buffer_free(&tracker->queue_bytes);
    buffer_free(&tracker->spare_bytes);
}
