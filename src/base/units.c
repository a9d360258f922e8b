#include "base/units.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

bool parse_count(const char *text, uint64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return (isdigit((unsigned char)*text) && !*end && !errno) ||
           fail("expected a whole number, found '%s'", text);
}

/* Returns what follows a plain decimal and any spaces, or NULL if `text` starts with none. */
static const char *leading_decimal(const char *text, double *number)
{
    char *end;
    errno = 0;
    *number = strtod(text, &end);
    bool plain = end > text && end == text + strspn(text, "0123456789.") && !errno;
    return plain ? end + strspn(end, " ") : NULL;
}

bool parse_decimal(const char *text, double *number)
{
    const char *rest = leading_decimal(text, number);
    return (rest && !*rest) || fail("expected a number such as 1.05, found '%s'", text);
}

bool parse_percent(const char *text, double *percent)
{
    const char *rest = leading_decimal(text, percent);
    return (rest && (!*rest || text_equal(rest, "%")) && *percent <= 100) ||
           fail("expected a percentage from 0 to 100, found '%s'", text);
}

bool parse_size(const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    double number;
    const char *unit = leading_decimal(text, &number);
    const char *prefix = unit && *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        number *= (double)(1ULL << 10 * (prefix - prefixes + 1));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    if (!unit || (*unit && strcasecmp(unit, "B") != 0) || number >= 0x1p63)
        return fail("expected a size such as 256M or 1GiB, found '%s'", text);
    *bytes = (uint64_t)number;
    return true;
}

bool parse_duration(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 0.001}, {"min", 60}, {"m", 60}, {"h", 3600}, {"sec", 1}, {"s", 1}};
    if (parse_decimal(text, seconds))
        return true;
    *seconds = 0;
    const char *rest = text;
    do {
        double number;
        const char *unit = leading_decimal(rest, &number);
        size_t i = 0;
        while (unit && i < COUNT(units) && !text_starts(unit, units[i].name))
            i++;
        if (!unit || i == COUNT(units))
            return fail("expected a time such as 90s, 10m or 1h30m, found '%s'", text);
        *seconds += number * units[i].seconds;
        rest = unit + strlen(units[i].name);
        rest += strspn(rest, " ");
    } while (*rest);
    return true;
}

const char *format_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < COUNT(units); unit++)
        size /= 1024;
    return text_format("%.*f %s", unit ? 1 : 0, size, units[unit]);
}

const char *format_duration(double seconds)
{
    long whole = (long)(seconds + 0.5);
    if (seconds > 0 && seconds < 1e-6)
        return text_format("%.1f ns", seconds * 1e9);
    if (seconds > 0 && seconds < 1e-4)
        return text_format("%.2f us", seconds * 1e6);
    if (seconds < 1)
        return text_format("%.*f ms", seconds < 0.01 ? 2 : 1, seconds * 1000);
    if (whole < 60)
        return text_format("%.*f s", seconds < 10 ? 2 : 1, seconds);
    if (whole < 3600)
        return text_format("%ld min %02ld s", whole / 60, whole % 60);
    return text_format("%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double timeval_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

bool time_is_before(struct timespec time, struct timespec limit)
{
    return time.tv_sec != limit.tv_sec ? time.tv_sec < limit.tv_sec : time.tv_nsec < limit.tv_nsec;
}
