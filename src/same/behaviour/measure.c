#include "same/behaviour/measure.h"

#include "base/text.h"
#include "same/scan.h"

enum {
    /* A time with this many significant digits would not be the same twice. */
    UNREPEATABLE_DIGITS = 5,
    HEADING_REACH = 16 << 10, /* bytes above a value */
};

static const struct {
    const char *const *names;
    double seconds;
} time_units[] = {
    {LIST("ns", "nsec", "nsecs", "nanosecond", "nanoseconds"), 1e-9},
    {LIST("us", "µs", "μs", "usec", "usecs", "microsecond", "microseconds"), 1e-6},
    {LIST("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), 1e-3},
    {LIST("s", "sec", "secs", "second", "seconds"), 1},
    {LIST("m", "min", "mins", "minute", "minutes"), 60},
};

static const char *const size_units[] = {"b", "byte", "bytes", "k", "kb", "kib", "kbytes",
                                         "m", "mb",   "mib",   "g", "gb", "gib", NULL};
static const char *const rate_units[] = {"fps",    "rps",  "qps",  "tps",  "iops", "mips", "mflops",
                                         "gflops", "kbps", "mbps", "gbps", "nps",  NULL};

static const struct {
    const char *const *words;
    enum label label;
} labels[] = {
    {LIST("time", "elapsed", "duration", "latency", "runtime", "uptime", "walltime", "cputime",
          "wallclock", "timing", "seconds", "secs", "sec", "ms", "msec", "millis", "milliseconds",
          "usec", "microseconds", "ns", "nsec"),
     LABEL_TIME},
    {LIST("took", "real", "user", "usr", "sys", "system", "wall", "cpu", "cusr", "csys", "load"),
     LABEL_MAYBE_TIME},
    {LIST("throughput", "speedup", "eta"), LABEL_RATE},
    {rate_units, LABEL_RATE},
    {LIST("rss", "maxrss", "maxresident", "resident", "vmrss", "vmhwm", "vmpeak", "vmsize",
          "pagefaults"),
     LABEL_MEMORY},
    {LIST("memory", "mem", "heap", "peak"), LABEL_MAYBE_MEMORY},
    {LIST("at", "address", "addr", "ptr", "pointer"), LABEL_ADDRESS},
    {LIST("built", "compiled", "build"), LABEL_BUILD},
};

/* These may stand between a label and its number. */
static const char *const fillers[] = {
    "taken", "spent", "used", "usage", "total",  "is",      "was",  "in",  "of",
    "on",    "s",     "us",   "kb",    "kbytes", "mb",      "size", "set", "avg",
    "mean",  "min",   "max",  "date",  "id",     "average", NULL};

/* All that the tables above say about one word. */
struct meaning {
    enum label label;
    double seconds;
    bool is_size, is_rate, is_filler;
};

static struct meaning look_up(const char *at, const char *end)
{
    struct meaning meaning = {
        .is_size = is_among(at, end, size_units),
        .is_rate = is_among(at, end, rate_units),
        .is_filler = is_among(at, end, fillers),
    };
    for (size_t i = 0; i < COUNT(labels); i++)
        if (is_among(at, end, labels[i].words))
            meaning.label = labels[i].label;
    for (size_t i = 0; i < COUNT(time_units); i++)
        if (is_among(at, end, time_units[i].names))
            meaning.seconds = time_units[i].seconds;
    return meaning;
}

/* Output repeats a few words, so the last answers are kept. */
static struct meaning meaning_of(const char *at, const char *end)
{
    static struct {
        uint64_t hash;
        struct meaning meaning;
    } recent[1024];
    uint64_t hash = 0;
    for (const char *letter = at; letter < end; letter++)
        hash = hash_mix(hash, (uint8_t)*letter);
    size_t slot = hash % COUNT(recent);
    if (recent[slot].hash != hash) {
        recent[slot].hash = hash;
        recent[slot].meaning = look_up(at, end);
    }
    return recent[slot].meaning;
}

enum label label_after(enum label before, const char *at, const char *end)
{
    while (at < end) {
        const char *part = scan_while(at, end, is_letter);
        struct meaning meaning = meaning_of(at, part);
        bool still_build = before == LABEL_BUILD && meaning.label != LABEL_NONE; /* "built at" */
        if (part > at && !meaning.is_filler && !still_build)
            before = meaning.label;
        at = part + 1;
    }
    return before;
}

struct number {
    const char *end;
    double value;
    int digits; /* significant ones */
    bool fraction;
};

/* Commas group digits only in a number that stands alone: "1,234,567" may be three fields. */
static const char *scan_groups(const char *start, const char *at, const char *end)
{
    const char *next = at;
    while (is_one_of(next, end, ",") && scan_while(next + 1, end, is_digit) == next + 4)
        next += 4;
    bool unit_follows = next + 1 < end && *next == ' ' && is_letter(next[1]);
    return at - start <= 3 && unit_follows ? next : at;
}

static struct number read_number(const char *at, const char *end)
{
    struct number number = {.end = scan_groups(at, scan_while(at, end, is_digit), end)};
    while (number.end + 1 < end && *number.end == '.' && is_digit(number.end[1])) {
        number.fraction = true;
        number.end = scan_while(number.end + 1, end, is_digit);
    }
    double scale = 0;
    for (int place = 0; at < number.end; at++) {
        if (!is_digit(*at)) {
            scale = *at == '.' ? 1 : scale;
            continue;
        }
        scale /= 10;
        number.value = scale ? number.value + scale * (*at - '0') : 10 * number.value + (*at - '0');
        place += place || *at != '0';
        number.digits = *at != '0' ? place : number.digits;
    }
    if (is_one_of(at, end, "eE") && is_one_of(at + 1, end, "+-") && at + 2 < end &&
        is_digit(at[2])) {
        number.value = at[1] == '-' ? 0 : number.value;
        number.end = scan_while(at + 2, end, is_digit);
    }
    return number;
}

/* "/s", " MB/sec", " requests per second", " fps". */
static bool rate_follows(const char *at, const char *end)
{
    for (int words = 0; words < 4; words++) {
        at = scan_set(at, end, " ");
        const char *word = scan_while(at, end, is_letter);
        if (meaning_of(at, word).is_rate)
            return !is_one_of(word, end, ":="); /* That would name the next number. */
        if (is_one_of(at, end, "/") || is_among(at, word, LIST("per"))) {
            at = scan_set(word, end, " /");
            word = scan_while(at, end, is_letter);
            return meaning_of(at, word).seconds > 0 && !is_one_of(word, end, ":=");
        }
        if (word == at)
            break;
        at = word;
    }
    return false;
}

/* Where Linux puts programs, their heaps, libraries and stacks. */
static bool is_address(const char *at, const char *end, enum label label)
{
    if (end - at < 3 || memcmp(at, "0x", 2) != 0)
        return false;
    at = scan_set(at + 2, end, "0");
    if (label == LABEL_ADDRESS && end - at >= 6)
        return true;
    return end - at == 12 && (is_one_of(at, end, "567") || is_among(at, at + 2, LIST("aa", "ff")));
}

/* Extends a duration over its smaller parts: "1m2.5s", "1 min 2 sec". */
static const char *scan_smaller_units(const char *at, const char *end, double unit)
{
    const char *digits = at + is_one_of(at, end, " ");
    if (unit < 60 || digits == end || !is_digit(*digits))
        return at;
    const char *name = scan_set(read_number(digits, end).end, end, " ");
    const char *next = scan_while(name, end, is_letter);
    return meaning_of(name, next).seconds == 1 ? next : at;
}

static bool is_time(const struct number *number, double unit, enum label label,
                    const struct circumstances *known)
{
    if (number->digits >= UNREPEATABLE_DIGITS)
        return false;
    bool maybe = label == LABEL_MAYBE_TIME || label == LABEL_BUILD;
    if (label == LABEL_TIME || (maybe && (unit || number->fraction)))
        return true;
    return unit && number->value * unit <= known->longest_seconds;
}

bool measure_number(struct token *token, const char *end, enum label label,
                    const struct circumstances *known)
{
    const char *at = token->at + is_one_of(token->at, end, "+-");
    const char *special = scan_among(at, end, LIST("inf", "nan"));
    if (special == at && (at == end || !is_digit(*at)))
        return false;
    struct number number = special > at ? (struct number){.end = special} : read_number(at, end);
    const char *name = scan_set(number.end, end, " ");
    const char *name_end = scan_while(name, end, is_letter);
    double unit = meaning_of(name, name_end).seconds;
    bool has_unit = unit || meaning_of(name, name_end).is_size;
    /* In "sum 12 ms: 3", the word belongs to the next number. */
    bool names_next = name > number.end && is_one_of(name_end, end, "=:_");
    if (has_unit && !names_next) {
        token->end = scan_smaller_units(name_end, end, unit);
    } else {
        unit = 0;
        token->end = scan_while(number.end, end, is_name_part);
    }
    /* As time(1) has it: "0.01user", "99%CPU", "1234maxresident". */
    const char *suffix = scan_set(number.end, end, "%");
    const char *suffix_end = scan_while(suffix, end, is_letter);
    if (label == LABEL_NONE && !has_unit)
        label = meaning_of(suffix, suffix_end).label;
    number.fraction |= suffix > number.end;

    bool memory = label == LABEL_MEMORY || (label == LABEL_MAYBE_MEMORY && has_unit);
    bool measured =
        memory || is_time(&number, unit, label, known) || is_address(token->at, token->end, label);
    token->kind = label == LABEL_RATE || rate_follows(number.end, end) ? TOKEN_RATE
                  : measured                                           ? TOKEN_MEASURE
                                                                       : TOKEN_VALUE;
    return true;
}

/* Whether the words that overlap columns `from` to `to` of a heading name a measurement. */
static bool heads_measure(const char *line, const char *end, long from, long to)
{
    bool timed = memmem(line, (size_t)(end - line), "CPU", 3);
    for (const char *at = line; at < end && at - line < to;) {
        const char *word = scan_while(at, end, is_letter);
        enum label label = word - line > from ? meaning_of(at, word).label : LABEL_NONE;
        if (label != LABEL_NONE && label <= LABEL_MEMORY)
            return true;
        /* Google Benchmark repeats each case until enough time has passed. */
        if (timed && word - line > from && is_among(at, word, LIST("iterations")))
            return true;
        at = word + 1;
    }
    return false;
}

static const char *line_start(const char *start, const char *at)
{
    const char *newline = memrchr(start, '\n', (size_t)(at - start));
    return newline ? newline + 1 : start;
}

static size_t count_separators(const char *at, const char *end)
{
    size_t count = 0;
    for (; at < end; at++)
        count += is_one_of(at, end, ",\t|;");
    return count;
}

/* A heading has words and no number of its own. */
static bool is_heading(const char *line, const char *end)
{
    bool words = false;
    for (const char *at = line; at < end; at++) {
        if (is_digit(*at) && (at == line || !is_name_part(at[-1])))
            return false;
        words |= is_letter(*at);
    }
    return words;
}

/* The cells of a table are lined up, or they are separated as in CSV. */
static bool heading_marks(const char *heading, const char *heading_end, const char *line,
                          const char *at, const char *end)
{
    if (!count_separators(heading, heading_end)) {
        /* Prose has no gaps, and nothing is lined up with it. */
        bool gaps = memmem(heading, (size_t)(heading_end - heading), "  ", 2);
        return gaps && heads_measure(heading, heading_end, at - line, end - line);
    }
    const char *cell = heading;
    for (size_t before = count_separators(line, at); before && cell < heading_end; cell++)
        before -= count_separators(cell, cell + 1);
    const char *cell_end = cell;
    while (cell_end < heading_end && !count_separators(cell_end, cell_end + 1))
        cell_end++;
    return heads_measure(heading, heading_end, cell - heading, cell_end - heading);
}

bool measure_by_heading(const char *start, const char *at, const char *end)
{
    start = at - start > HEADING_REACH ? at - HEADING_REACH : start;
    const char *line = line_start(start, at);
    for (const char *below = line; below > start;) {
        const char *above = line_start(start, below - 1);
        if (above == below - 1)
            break;
        if (is_heading(above, below - 1))
            return heading_marks(above, below - 1, line, at, end);
        below = above;
    }
    return false;
}
