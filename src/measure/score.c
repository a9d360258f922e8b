#include "measure/score.h"

#include "base/io/file.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

/* A longer line is read in pieces. */
enum { LINE_BYTES = 16 << 10, MOST_SUGGESTIONS = 6 };
/* Google Benchmark says what it is within so many lines. */
enum { HEADING_LINES = 200 };

static const struct unit {
    const char *names;
    double factor;
    bool is_time;
} units[] = {
    {"ns nsec nsecs nanoseconds", 1e-9, true},
    {"us \u00b5s \u03bcs usec usecs microseconds", 1e-6, true},
    {"ms msec msecs milliseconds", 1e-3, true},
    {"s sec secs second seconds", 1, true},
    {"min mins minutes", 60, true},
    {"k K kB kb Kb kbit Kbit Kbits kops Kops", 1e3, false},
    {"M Mb Mbit Mbits Mops million", 1e6, false},
    {"G Gb Gbit Gbits Gops billion", 1e9, false},
    {"KB KiB Ki KBytes", 0x1p10, false},
    {"MB MiB Mi MBytes", 0x1p20, false},
    {"GB GiB Gi GBytes", 0x1p30, false},
    {"TB TiB Ti", 0x1p40, false},
};

static const struct unit *unit_at(const char *text)
{
    static const struct unit none = {"", 1, false};
    text += *text == ' ';
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] & 0x80)
        length++;
    for (size_t i = 0; length && i < COUNT(units); i++)
        for (const char *name = units[i].names; *name; name += strspn(name, " ")) {
            size_t own = strcspn(name, " ");
            if (own == length && memcmp(name, text, length) == 0)
                return &units[i];
            name += own;
        }
    return &none;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Whether `at` is a separator between a digit and a group of exactly three. */
static bool separates_thousands(const char *line, const char *at)
{
    return at > line && *at && strchr(",'_", *at) && is_digit(at[-1]) &&
           strspn(at + 1, "0123456789") == 3;
}

static const char *start_of_digits(const char *line, const char *at)
{
    while (at > line && (is_digit(at[-1]) || separates_thousands(line, at - 1)))
        at--;
    return at;
}

bool score_parse(const char *line, size_t start, struct score *score)
{
    const char *at = line + start + strspn(line + start, " \t+");
    if (!is_digit(at[*at == '.']))
        return false;
    /* A greedy ".*" before the group leaves it only the number's last digit. */
    at = start_of_digits(line, at);
    if (at - line > 1 && at[-1] == '.' && is_digit(at[-2]))
        at = start_of_digits(line, at - 1);
    char digits[64];
    size_t length = 0;
    bool fraction = false;
    for (; length + 1 < sizeof digits; at++) {
        if (!fraction && separates_thousands(line, at))
            continue;
        bool point = !fraction && (*at == '.' || *at == ',') && is_digit(at[1]);
        if (!point && !is_digit(*at))
            break;
        fraction |= point;
        digits[length++] = point ? '.' : *at;
    }
    digits[length] = '\0';
    double value = strtod(digits, NULL);
    if ((*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')]))
        value *= pow(10, (double)strtol(at + 1, (char **)&at, 10));
    const struct unit *unit = unit_at(at);
    score->value = value * unit->factor;
    score->is_time = unit->is_time;
    return isfinite(score->value);
}

struct score *score_find(const score_list *scores, const char *name)
{
    for (size_t i = 0; i < scores->count; i++)
        if (text_equal(scores->at[i].name, name))
            return &scores->at[i];
    return NULL;
}

static void fold(struct score *total, const struct score *found)
{
    double sum = total->count ? log(total->value) * total->count : 0;
    total->value = exp((sum + log(found->value)) / ++total->count);
    total->is_time = found->is_time;
}

/* Progress lines end with a carriage return, and colours are no part of the text. */
static bool next_line(FILE *file, char line[LINE_BYTES])
{
    size_t length = 0;
    int byte = 0;
    while (length + 1 < LINE_BYTES && (byte = getc_unlocked(file)) != EOF && byte != '\n' &&
           byte != '\r') {
        if (byte == '\033')
            while ((byte = getc_unlocked(file)) != EOF && !isalpha(byte)) {
            }
        else
            line[length++] = byte ? (char)byte : ' ';
    }
    line[length] = '\0';
    return length || byte != EOF;
}

/* Stops when `take` returns false, and returns that. */
static bool each_line(const char *const *files, bool (*take)(void *context, const char *line),
                      void *context)
{
    static char line[LINE_BYTES];
    bool more = true;
    for (; more && *files; files++) {
        FILE *file = fopen(*files, "re");
        while (more && file && next_line(file, line))
            more = take(context, line);
        if (file)
            fclose(file);
    }
    return more;
}

bool score_pattern_add(pattern_list *patterns, const char *text, bool higher)
{
    struct score_pattern pattern = {text, higher, forever_alloc(sizeof(regex_t))};
    int error = regcomp(pattern.compiled, text, REG_EXTENDED);
    if (error) {
        char cause[128];
        regerror(error, pattern.compiled, cause, sizeof cause);
        return fail("'%s' is not a POSIX extended regular expression: %s", text, cause);
    }
    if (!pattern.compiled->re_nsub)
        return fail("'%s' has no group; put the number in parentheses, as in '([0-9.]+) ops'",
                    text);
    if (strstr(text, "\\d"))
        return fail("'%s' has \\d, which POSIX expressions lack; write [0-9]", text);
    vec_push(patterns, pattern);
    return true;
}

struct matching {
    const pattern_list *patterns;
    struct score *scores;
};

static bool match_line(void *context, const char *line)
{
    const struct matching *matching = context;
    for (size_t i = 0; i < matching->patterns->count; i++) {
        const struct score_pattern *pattern = &matching->patterns->at[i];
        regmatch_t groups[2];
        struct score found;
        if (regexec(pattern->compiled, line, COUNT(groups), groups, 0) != 0 ||
            groups[1].rm_so == groups[1].rm_eo)
            continue;
        if (!score_parse(line, (size_t)groups[1].rm_so, &found) || found.value <= 0)
            return fail("'%s' picks no number above zero from the line '%.200s'", pattern->text,
                        line);
        fold(&matching->scores[i], &found);
    }
    return true;
}

bool scores_match(const pattern_list *patterns, const char *const *files, score_list *scores)
{
    scores->count = 0;
    for (size_t i = 0; i < patterns->count; i++)
        vec_push(scores, (struct score){patterns->at[i].text, .higher = patterns->at[i].higher});
    if (!each_line(files, match_line, &(struct matching){patterns, scores->at}))
        return false;
    for (size_t i = 0; i < scores->count; i++)
        if (!scores->at[i].count)
            return fail("'%s' matches no line of the output", scores->at[i].name);
    return true;
}

/* Repetitions of a case, and their mean and median, fold into one score. */
static void add_case(score_list *scores, const char *name, double seconds)
{
    if (seconds <= 0 || text_matches(name, LIST("*_stddev", "*_cv", "*_BigO", "*_RMS")))
        return;
    name = text_matches(name, LIST("*_mean", "*_median"))
               ? text_copy(name, (size_t)(strrchr(name, '_') - name))
               : text_format("%s", name);
    if (!score_find(scores, name))
        vec_push(scores, (struct score){.name = name});
    fold(score_find(scores, name), &(struct score){.is_time = true, .value = seconds});
}

struct table_reading {
    score_list *scores;
    regex_t row;
    size_t lines;
    bool in_table, is_json;
};

static bool read_table_line(void *context, const char *line)
{
    struct table_reading *reading = context;
    regmatch_t groups[2];
    struct score time;
    if (!reading->in_table) {
        reading->in_table = text_matches(line, LIST("Benchmark * Time * CPU * Iterations*"));
        reading->is_json = text_matches(line, LIST("*\"benchmarks\":*", "*\"context\":*"));
        return !reading->is_json && ++reading->lines < HEADING_LINES;
    }
    if (regexec(&reading->row, line, COUNT(groups), groups, 0) == 0 &&
        score_parse(line, (size_t)groups[1].rm_so, &time))
        add_case(reading->scores, text_copy(line, (size_t)groups[0].rm_so), time.value);
    return true;
}

static void read_suite_json(const char *path, score_list *scores)
{
    struct buffer text = {0};
    char *start = file_read(path, &text) ? strchr(buffer_text(&text), '{') : NULL;
    /* A case that was too quick has a variation of NaN, which is not JSON. */
    for (char *nan = start; nan && (nan = strstr(nan, ": NaN"));)
        memcpy(nan, (char[]){':', ' ', '0', '.', '0'}, strlen(": NaN"));
    json_t *root =
        start ? json_loads(start, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    const json_t *cases = json_object_get(root, "benchmarks");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const char *name, *unit;
        double time;
        if (json_unpack(json_array_get(cases, i), "{ss sF ss}", "name", &name, "real_time", &time,
                        "time_unit", &unit) == 0)
            add_case(scores, name, time * unit_at(unit)->factor);
    }
    json_decref(root);
    buffer_free(&text);
}

void scores_of_suite(const char *file, score_list *scores)
{
    struct table_reading reading = {.scores = scores};
    scores->count = 0;
    regcomp(&reading.row, " +([0-9.e+]+) [num]?s +[0-9.e+]+ [num]?s +[0-9]", REG_EXTENDED);
    each_line(LIST(file), read_table_line, &reading);
    regfree(&reading.row);
    if (reading.is_json)
        read_suite_json(file, scores);
}

struct suggestions {
    regex_t likely;
    struct strings lines;
    const char *last_with_number;
};

static bool suggest_line(void *context, const char *line)
{
    struct suggestions *found = context;
    static char last[160];
    line += strspn(line, " \t");
    if (!strpbrk(line, "0123456789"))
        return true;
    snprintf(last, sizeof last, "%s", line);
    found->last_with_number = last;
    if (regexec(&found->likely, line, 0, NULL, 0) == 0)
        strings_add(&found->lines, text_format("%s", last));
    return found->lines.count < MOST_SUGGESTIONS;
}

struct strings scores_suggest(const char *const *files)
{
    struct suggestions found = {0};
    regcomp(&found.likely,
            "/s|per sec|ops|rps|qps|tps|fps|latency|throughput|score|rate|iterations",
            REG_EXTENDED | REG_ICASE | REG_NOSUB);
    each_line(files, suggest_line, &found);
    regfree(&found.likely);
    if (!found.lines.count && found.last_with_number)
        strings_add(&found.lines, text_format("%s", found.last_with_number));
    return found.lines;
}
