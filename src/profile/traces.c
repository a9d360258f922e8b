#include "profile/traces.h"

/* A file states how many runs it samples. Past this many, a further draw changes next to nothing,
 * and a false figure must not cost time. */
enum { MOST_DRAWS = 1 << 22 };

static void swap(struct trace *a, struct trace *b)
{
    struct trace held = *a;
    *a = *b;
    *b = held;
}

/* Cuts the traces to length and moves the empty ones to the back. Returns how many are left. */
static size_t trim(struct trace *traces, size_t count, uint64_t max_length)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (traces[i].count > max_length) {
            traces[i].count = max_length;
            traces[i].name_hashes = xrealloc(traces[i].name_hashes, max_length, sizeof(uint64_t));
        }
        if (traces[i].count)
            swap(&traces[kept++], &traces[i]);
    }
    return kept;
}

void traces_sample(struct trace_sampler *sampler, struct profile *profile, struct profile *from)
{
    struct trace *traces = from->traces.at;
    size_t count = trim(traces, from->traces.count, sampler->max_length), next = 0;
    for (; next < count && profile->traces.count < sampler->max_traces; next++) {
        vec_push(&profile->traces, traces[next]);
        traces[next].name_hashes = NULL;
    }
    for (size_t i = next; i + 1 < count; i++)
        swap(&traces[i], &traces[i + twister_next(&sampler->twister) % (count - i)]);
    size_t held = profile->traces.count;
    for (uint64_t run = held; held && run < from->traces_seen && run < MOST_DRAWS && next < count;
         run++) {
        uint32_t place = twister_below(&sampler->twister, (uint32_t)run + 1);
        if (place < held)
            swap(&profile->traces.at[place], &traces[next++]);
    }
    profile->traces_seen += count ? from->traces_seen : 0;
    while (from->traces.count)
        free(traces[--from->traces.count].name_hashes);
}
