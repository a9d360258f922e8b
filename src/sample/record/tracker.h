/* Turns the kernel's records, from a file or straight from its buffers, into a recording.
 *
 * Each processor has a buffer of its own, so a sample can arrive before the mapping that it falls
 * in. A round is one pass over all the buffers: what is older than the end of the round before
 * last has all arrived, and is then applied in order of time. */
#pragma once

#include "sample/record/events.h"
#include "sample/record/spaces.h"

struct queued {
    uint64_t time;
    uint32_t offset; /* in `queue_bytes` */
    uint32_t event;
};

/* Set `recording`, zero the rest, and add events before their records. */
struct tracker {
    struct recording *recording;
    struct events events;

    struct spaces spaces;
    VEC(struct queued) queue;
    struct buffer queue_bytes, spare_bytes;
    size_t queued_changes; /* records other than samples */
    uint64_t newest, settled;
};

/* Takes one whole record, with its header, and ignores the types that it has no use for. */
bool tracker_add(struct tracker *tracker, const uint8_t *record);
bool tracker_end_round(struct tracker *tracker);
/* Applies what is still queued. */
bool tracker_finish(struct tracker *tracker);
void tracker_free(struct tracker *tracker);
