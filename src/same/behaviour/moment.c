/* Dates and times of day. One that is not close to now is a result like any other. */
#include "base/text.h"
#include "same/behaviour/measure.h"
#include "same/scan.h"

#include <time.h>

enum { HOUR = 3600, DAY = 24 * HOUR };

static int two_digits(const char *at, const char *end)
{
    return end - at > 1 && is_digit(at[1]) ? (at[0] - '0') * 10 + at[1] - '0' : at[0] - '0';
}

/* Whether the fields that are not negative fit a moment of the last `span` seconds. */
static bool is_recent(int month, int day, int hour, int span, const struct circumstances *known)
{
    for (time_t moment = known->now; moment >= known->now - span; moment -= span / 2) {
        struct tm zones[2];
        localtime_r(&moment, &zones[0]);
        gmtime_r(&moment, &zones[1]);
        for (const struct tm *zone = zones; zone < zones + 2; zone++)
            if (hour >= 0 ? zone->tm_hour == hour : zone->tm_mon == month && zone->tm_mday == day)
                return true;
    }
    return false;
}

static const char *scan_clock(const char *at, const char *end, bool *recent,
                              const struct circumstances *known)
{
    const char *hours = scan_while(at, end, is_digit), *next = scan_pattern(hours, end, ":99");
    if (hours == at || hours - at > 2 || next == hours)
        return at;
    next = scan_pattern(next, end, ":99");
    if (next < end && is_digit(*next))
        return at;
    int hour = two_digits(at, end);
    *recent = hour == 0 || is_recent(-1, -1, hour, 2 * HOUR, known); /* 0: a stopwatch */
    return scan_pattern(next, end, ".9") > next ? scan_while(next + 1, end, is_digit) : next;
}

static const char *scan_date(const char *at, const char *end, bool *recent,
                             const struct circumstances *known)
{
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
    const char *next = scan_pattern(at, end, "9999-99-99");
    next = next > at ? next : scan_pattern(at, end, "9999/99/99");
    if (next > at) {
        *recent = is_recent(two_digits(at + 5, end) - 1, two_digits(at + 8, end), -1, DAY, known);
        return next + is_one_of(next, end, "T");
    }
    if (scan_while(at, end, is_letter) != at + 3)
        return at;
    const char *name = scan_among(at, end, LIST("mon", "tue", "wed", "thu", "fri", "sat", "sun"));
    name = scan_set(name, end, " ");
    if (scan_while(name, end, is_letter) != name + 3)
        return at;
    const char *day = scan_set(name + 3, end, " ");
    next = scan_while(day, end, is_digit);
    for (int month = 0; next > day && next - day <= 2 && month < 12; month++) {
        if (is_among(name, name + 3, LIST(months[month]))) {
            *recent = is_recent(month, two_digits(day, end), -1, DAY, known);
            return scan_pattern(next, end, " 9999");
        }
    }
    return at;
}

bool measure_moment(struct token *token, const char *end, enum label label,
                    const struct circumstances *known)
{
    bool recent = false;
    token->end = scan_clock(token->at, end, &recent, known);
    if (token->end == token->at)
        token->end = scan_date(token->at, end, &recent, known);
    token->kind = recent || label == LABEL_BUILD ? TOKEN_MEASURE : TOKEN_VALUE;
    return token->end > token->at;
}
