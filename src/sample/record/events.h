/* The events that a recording was made with, and the fields of their records, as
 * linux/perf_event.h describes them. */
#pragma once

#include "base/bytes.h"
#include "base/memory.h"
#include "base/table.h"

#include <linux/perf_event.h>

enum { RECORD_HEADER = 8, BRANCH_SIZE = 24 };

/* In rising order of what it tells about how often code ran. */
enum event_use { USE_NONE, USE_UNKNOWN, USE_CLOCK, USE_CYCLES, USE_INSTRUCTIONS, USE_BRANCHES };

struct event {
    struct perf_event_attr attr;
    enum event_use use;
};

/* Zeroed means none. */
struct events {
    VEC(struct event) all;
    struct table by_id; /* to the position plus 1 */
    enum event_use best;
};

/* `ids` has `id_count` words. Fails if there are too many events. */
bool events_add(struct events *events, const void *attr, size_t attr_size, const uint8_t *ids,
                size_t id_count);
void events_free(struct events *events);
const char *event_use_name(enum event_use use);

/* The event of a record from the kernel, or NULL. `body` is what follows the record's header. */
const struct event *record_event(const struct events *events, uint32_t type, struct cursor body);
/* 0 if the record has no time. */
uint64_t record_time(const struct event *event, uint32_t type, struct cursor body);

/* Lists point into the record. */
struct sample_fields {
    uint64_t ip, period;
    uint32_t pid;
    const uint8_t *chain, *branches, *stack;
    uint64_t chain_words, branch_count, stack_words;
};

/* False if the record is shorter than its fields. */
bool sample_fields(const struct event *event, struct cursor body, struct sample_fields *fields);
