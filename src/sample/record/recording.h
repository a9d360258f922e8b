/* What a run's samples add up to: for each file of code, counts by offset in that file. Its size
 * follows the code that ran, not the length of the run. */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "base/system/process.h"
#include "sample/record/events.h"
#include "sample/record/tally.h"

enum { BUILD_ID_MAX = 20 };

/* Padded with zeros, as older versions of perf store it. All zeros if it is not known. */
struct build_id {
    uint8_t bytes[BUILD_ID_MAX];
};

/* The source of a branch or call that came from another file. */
#define OUTSIDE UINT64_MAX

/* A caller is found on the stack before it is known how large the sampled function's frame is. So
 * each word near the top that points into code is counted with its position. A
 * caller from the kernel's walk of frame pointers has SLOT_CHAIN. */
enum { STACK_WORDS = 64, SLOT_CHAIN = 0xff, SLOT_BITS = 8 };

struct module {
    const char *path; /* as it was mapped */
    struct build_id build_id;
    bool converted; /* a profile has its samples */
    uint64_t samples;
    uint64_t last_sample;  /* its number, so that one with many branches counts once */
    struct tally hits;     /* {offset, 0} */
    struct tally callers;  /* {offset, return offset << SLOT_BITS | slot} */
    struct tally ranges;   /* {first, last} instructions that ran in a row */
    struct tally branches; /* {from, to} */
};

/* Zeroed means empty. */
struct recording {
    VEC(struct module *) modules;
    uint64_t samples, lost;
    enum event_use use;    /* with USE_BRANCHES, modules have ranges and branches instead of hits */
    double cycles_sampled; /* about how many processor cycles all the samples stand for */
    bool cut_short;        /* the file ends early */
    struct map modules_by_key;
    struct arena arena;
};

/* Reads perf.data in its file or pipe form; "-" is standard input. */
bool recording_read(struct recording *recording, const char *path);
/* The same from an open file. The failure does not name it. */
bool recording_read_fd(struct recording *recording, int fd);

/* A timer's interrupt can cost 20 us in a virtual machine, so this keeps the slow-down under 2%. A
 * prime does not fall into step with the program's own timers. */
enum { DEFAULT_SAMPLE_RATE = 499 };

/* Runs the command to its end and samples it and its descendants, `rate` times per second of
 * processor time, or as often as the kernel allows. Succeeds whatever its status. */
bool recording_make(struct recording *recording, struct process *command, uint64_t rate);

void recording_free(struct recording *recording);

struct build_id build_id_from(const void *bytes, size_t size);
bool build_id_known(const struct build_id *id);
/* In hexadecimal, without the padding. */
const char *build_id_text(const struct build_id *id);

/* The module of this path and build id, made if need be. */
struct module *recording_module(struct recording *recording, const char *path, size_t length,
                                struct build_id build_id);
