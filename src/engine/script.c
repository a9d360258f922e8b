#include "engine/script.h"

#include "base/io/path.h"
#include "base/text.h"

#include <string.h>

enum part {
    PART_UNKNOWN,
    PART_CONFIGURES,
    PART_PREPARES,   /* it only changes files */
    PART_SETS_STATE, /* of the shell, so the rest needs it too */
};

/* The "&&" that ends the first command, whose words are added; NULL unless that command is plain.
 */
static const char *read_plain_command(const char *text, struct strings *words)
{
    const char *start = text;
    char quote = 0;
    for (const char *at = text; *at; at++) {
        if (quote != '\'' && (strchr("`\\", *at) || text_starts(at, "$(")))
            return NULL;
        if (quote || strchr("'\"", *at)) {
            quote = !quote ? *at : quote == *at ? '\0' : quote;
            continue;
        }
        bool ends = text_starts(at, "&&"), redirects = *at == '&' && at > text && at[-1] == '>';
        if (!ends && !redirects && strchr(";&|<(){}#\n", *at))
            return NULL;
        if (ends || strchr(" \t", *at)) {
            strings_extend(words, LIST(at > start ? text_copy(start, (size_t)(at - start)) : NULL));
            start = at + 1;
        }
        if (ends)
            return at;
    }
    return NULL;
}

static bool is_assignment(const char *word)
{
    size_t name = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    return name && word[name] == '=';
}

static bool has_word(const char *const *words, const char *const *patterns)
{
    for (; *words; words++)
        if (text_matches(*words, patterns))
            return true;
    return false;
}

static enum part part_of(const struct strings *command)
{
    size_t first = 0;
    while (first < command->count && is_assignment(command->at[first]))
        first++;
    if (first == command->count)
        return first ? PART_SETS_STATE : PART_UNKNOWN;
    const char *const *words = command->at + first;
    if (text_matches(words[0], LIST("cd", "export", "unset", "umask")))
        return PART_SETS_STATE;
    if (text_matches(words[0], LIST("mkdir", "rm", "cp", "ln", "touch", "chmod")))
        return PART_PREPARES;
    bool through_shell = text_matches(words[0], LIST("sh", "bash")) && words[1];
    const char *name = path_name(words[through_shell]);
    if (text_equal(name, "cmake"))
        return has_word(words, LIST("--build", "--install", "--workflow", "-E", "-P"))
                   ? PART_UNKNOWN
                   : PART_CONFIGURES;
    if (text_equal(name, "meson"))
        return has_word(words, LIST("setup")) ? PART_CONFIGURES : PART_UNKNOWN;
    return text_matches(name,
                        LIST("configure", "autoreconf", "autogen.sh", "bootstrap", "buildconf"))
               ? PART_CONFIGURES
               : PART_UNKNOWN;
}

struct script script_split(const char *command)
{
    struct script script = {NULL, command};
    const char *state = "";
    for (const char *next = command;;) {
        struct strings words = {0};
        const char *end = read_plain_command(next, &words);
        enum part part = end ? part_of(&words) : PART_UNKNOWN;
        if (part == PART_UNKNOWN)
            return script;
        if (part == PART_SETS_STATE)
            state = text_format("%s%.*s&&", state, (int)(end - next), next);
        next = end + strlen("&&");
        if (part == PART_CONFIGURES)
            script = (struct script){text_copy(command, (size_t)(end - command)),
                                     text_format("%s%s", state, next)};
    }
}
