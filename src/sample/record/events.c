#include "sample/record/events.h"

enum { MOST_EVENTS = 1 << 16 };

static enum event_use use_of(const struct perf_event_attr *attr)
{
    /* Ranges lie between branches only if no branch was filtered out. */
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
        (!attr->branch_sample_type || attr->branch_sample_type & PERF_SAMPLE_BRANCH_ANY) &&
        !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
        return USE_BRANCHES;
    if (!(attr->sample_type & PERF_SAMPLE_IP) || !attr->sample_period)
        return USE_NONE;
    /* On processors with two kinds of core, the high half names the kind. */
    uint32_t config = attr->config;
    if (attr->type == PERF_TYPE_HARDWARE && config == PERF_COUNT_HW_INSTRUCTIONS)
        return USE_INSTRUCTIONS;
    if (attr->type == PERF_TYPE_HARDWARE &&
        (config == PERF_COUNT_HW_CPU_CYCLES || config == PERF_COUNT_HW_REF_CPU_CYCLES))
        return USE_CYCLES;
    if (attr->type == PERF_TYPE_SOFTWARE &&
        (config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK))
        return USE_CLOCK;
    return attr->type == PERF_TYPE_RAW || attr->type >= PERF_TYPE_MAX ? USE_UNKNOWN : USE_NONE;
}

const char *event_use_name(enum event_use use)
{
    static const char *const names[] = {
        [USE_NONE] = "no event",
        [USE_UNKNOWN] = "an event of this processor's own",
        [USE_CLOCK] = "the timer",
        [USE_CYCLES] = "the cycle counter",
        [USE_INSTRUCTIONS] = "the instruction counter",
        [USE_BRANCHES] = "branch records",
    };
    return names[use];
}

bool events_add(struct events *events, const void *attr, size_t attr_size, const uint8_t *ids,
                size_t id_count)
{
    if (events->all.count == MOST_EVENTS)
        return fail("there are more than %d events", MOST_EVENTS);
    struct event event = {0};
    memcpy(&event.attr, attr, attr_size < sizeof event.attr ? attr_size : sizeof event.attr);
    event.use = use_of(&event.attr);
    if (event.use > events->best)
        events->best = event.use;
    vec_push(&events->all, event);
    for (size_t i = 0; i < id_count; i++) {
        union table_value *position = table_put(&events->by_id, load64(ids + 8 * i));
        if (!position->number)
            position->number = events->all.count;
    }
    return true;
}

void events_free(struct events *events)
{
    vec_free(&events->all);
    table_free(&events->by_id);
}

static unsigned fields_in(const struct event *event, uint64_t fields)
{
    unsigned count = 0;
    for (uint64_t set = event->attr.sample_type & fields; set; set &= set - 1)
        count++;
    return count;
}

static uint64_t word_after(struct cursor body, unsigned skipped)
{
    cursor_take(&body, skipped, 8);
    return cursor_u64(&body);
}

/* Records other than samples end with some of a sample's fields. */
static uint64_t word_before(struct cursor body, unsigned skipped)
{
    size_t distance = 8 * (skipped + 1);
    return cursor_left(&body) >= distance ? load64(body.end - distance) : 0;
}

const struct event *record_event(const struct events *events, uint32_t type, struct cursor body)
{
    const struct event *first = events->all.at;
    if (events->all.count <= 1 || !fields_in(first, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID))
        return first;
    /* perf makes sure that the id is at the same place for all events. */
    bool at_edge = first->attr.sample_type & PERF_SAMPLE_IDENTIFIER;
    uint64_t before = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
    uint64_t after = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
    uint64_t id = type == PERF_RECORD_SAMPLE
                      ? word_after(body, at_edge ? 0 : fields_in(first, before))
                      : word_before(body, at_edge ? 0 : fields_in(first, after));
    uint64_t position = table_get(&events->by_id, id).number;
    if (position)
        return &events->all.at[position - 1];
    return type == PERF_RECORD_SAMPLE && id ? NULL : first;
}

uint64_t record_time(const struct event *event, uint32_t type, struct cursor body)
{
    if (!(event->attr.sample_type & PERF_SAMPLE_TIME) || !event->attr.sample_id_all)
        return 0;
    if (type == PERF_RECORD_SAMPLE)
        return word_after(
            body, fields_in(event, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID));
    return word_before(body, fields_in(event, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                                                  PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
}

static void skip_counter_values(uint64_t format, struct cursor *body)
{
    uint64_t values = format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;
    cursor_take(body,
                !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
                    !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING),
                8);
    cursor_take(body, values,
                (size_t)8 * (1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST)));
}

static void read_user_stack(const struct perf_event_attr *attr, struct cursor *body,
                            struct sample_fields *fields)
{
    if (attr->sample_type & PERF_SAMPLE_REGS_USER && cursor_u64(body))
        cursor_take(body, __builtin_popcountll(attr->sample_regs_user), 8);
    uint64_t room = cursor_u64(body);
    fields->stack = cursor_take(body, room, 1);
    uint64_t filled = room ? cursor_u64(body) : 0;
    fields->stack_words = (filled < room ? filled : room) / 8;
}

bool sample_fields(const struct event *event, struct cursor body, struct sample_fields *fields)
{
    const struct perf_event_attr *attr = &event->attr;
    uint64_t type = attr->sample_type;
    *fields = (struct sample_fields){0};
    cursor_take(&body, fields_in(event, PERF_SAMPLE_IDENTIFIER), 8);
    fields->ip = type & PERF_SAMPLE_IP ? cursor_u64(&body) : 0;
    fields->pid = type & PERF_SAMPLE_TID ? cursor_u64(&body) : 0;
    cursor_take(&body,
                fields_in(event, PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
                                     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU),
                8);
    fields->period = type & PERF_SAMPLE_PERIOD ? cursor_u64(&body)
                     : attr->freq              ? 0
                                               : attr->sample_period;
    if (type & PERF_SAMPLE_READ)
        skip_counter_values(attr->read_format, &body);
    if (type & PERF_SAMPLE_CALLCHAIN) {
        fields->chain_words = cursor_u64(&body);
        fields->chain = cursor_take(&body, fields->chain_words, 8);
    }
    if (type & PERF_SAMPLE_RAW)
        cursor_take(&body, cursor_u32(&body), 1);
    if (type & PERF_SAMPLE_BRANCH_STACK) {
        fields->branch_count = cursor_u64(&body);
        cursor_take(&body, !!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX), 8);
        fields->branches = cursor_take(&body, fields->branch_count, BRANCH_SIZE);
    } else if (type & PERF_SAMPLE_STACK_USER) {
        read_user_stack(attr, &body, fields);
    }
    return !body.overrun;
}
