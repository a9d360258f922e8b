#include "profile/commands/filter.h"

#include "base/diag.h"

#include <stdio.h>
#include <string.h>

static bool pattern_open(struct name_pattern *pattern, const char *text)
{
    *pattern = (struct name_pattern){.text = text && *text ? text : NULL};
    if (!pattern->text || (pattern->literal = *text == '?'))
        return true;
    int error = regcomp(&pattern->compiled, text, REG_EXTENDED | REG_NOSUB);
    if (!error)
        return true;
    char cause[200];
    regerror(error, &pattern->compiled, cause, sizeof cause);
    return fail("cannot use the pattern '%s': %s", text, cause);
}

static bool pattern_matches(const struct name_pattern *pattern, const char *name)
{
    return pattern->literal ? strstr(name, pattern->text) != NULL
                            : regexec(&pattern->compiled, name, 0, NULL, 0) == 0;
}

static void pattern_close(struct name_pattern *pattern)
{
    if (pattern->text && !pattern->literal)
        regfree(&pattern->compiled);
}

bool filter_open(struct filter *filter, const char *wanted, const char *unwanted)
{
    if (!pattern_open(&filter->wanted, wanted))
        return false;
    if (pattern_open(&filter->unwanted, unwanted))
        return true;
    pattern_close(&filter->wanted);
    return false;
}

bool filter_keeps(const struct filter *filter, const char *name)
{
    return (!filter->wanted.text || pattern_matches(&filter->wanted, name)) &&
           (!filter->unwanted.text || !pattern_matches(&filter->unwanted, name));
}

void filter_close(struct filter *filter, size_t dropped, size_t total)
{
    fprintf(stderr, "%zu of %zu functions in the original profile are filtered.\n", dropped, total);
    pattern_close(&filter->wanted);
    pattern_close(&filter->unwanted);
}
