/* The command is split as a shell would split it, into one word a line, and patterns pick out the
 * secrets. That is repeated on the result, for commands within quotes. Each byte remembers where it
 * came from, so the rest of the command stays as it was typed. */
#include "base/secrets.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

#include <regex.h>
#include <string.h>

enum { MOST_NESTING = 6, MOST_GROUPS = 8 };

#define UPPER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
#define VARIABLE "[a-z_][a-z0-9_]*"
#define SECRET_NAME                                                                                \
    "(pass|password|passwd|passphrase|pwd|secret|token|key|auth|authorization|bearer|cookie|"      \
    "credentials?|sig|signature)([_.-][a-z0-9_.-]*)?"
/* Any further words of the same simple command, up to the start of another. */
#define THEN "\n([^;\n]*\n)*"

/* The last group of each is the secret. */
static const char *const patterns[] = {
    "^--[a-z_-]*(env|arg|define)=" VARIABLE "=(.+)",
    "^(-.*|[a-z0-9_.]*)" SECRET_NAME "=(.+)", /* --token=X, -DAPI_KEY=X */
    "^-[a-z0-9_.-]*" SECRET_NAME "\n([^-;\n].*)",
    SECRET_NAME "=([^&;\n]+)",         /* in a query or a connection string */
    SECRET_NAME ": *(.+)",             /* a header, or CMake's -DKEY:STRING=X */
    SECRET_NAME "\" *: *\"([^\"\n]+)", /* JSON */
    "://[^/:@ \n]*:([^ \n]+)@",
    "https?://([^/:@ \n]+)@",
    "^(-u\n?|--[a-z-]*user[=\n])[^:\n]*:(.+)",
    "(^|/)ab" THEN "-A\n[^:\n]*:(.+)",
    "(^|/)(mysql|maria)[a-z-]*" THEN "-p(.+)",
    "(^|/)(redis|valkey|memtier)[a-z_-]*" THEN "-a\n(.+)",
    "(^|/)sshpass\n-p\n?(.+)",
    "\\b(gh[opsu]_|github_pat_|glpat-|xox[abps]-)([a-z0-9_-]{10,})",
};

struct words {
    char *text;
    size_t *origins; /* of each byte, in the command */
    size_t length;
};

static void put(struct words *words, char byte, size_t origin)
{
    bool starts_word = !words->length || words->text[words->length - 1] == '\n';
    if (byte == '\n' && starts_word)
        return;
    words->text[words->length] = byte;
    words->origins[words->length++] = origin;
}

/* Takes off one level of quotes; $(...) counts as a pair. An operator becomes the word ";". Unless
 * the text is as `typed`, its lines are words already, and no quote reaches beyond one. */
static struct words split(const struct words *from, bool typed)
{
    size_t room = 3 * from->length + 1;
    struct words words = {xcalloc(room, 1), xcalloc(room, sizeof(size_t)), 0};
    char closer = 0;
    for (size_t i = 0; i < from->length; i++) {
        const char *next = from->text + i;
        size_t origin = from->origins[i];
        if (*next == '\n' && !typed)
            closer = 0;
        if (*next == '\\' && next[1] == '\n') {
            i++;
        } else if (*next == '\\' && closer != '\'' && next[1]) {
            put(&words, next[1], from->origins[++i]);
        } else if (*next == closer) {
            closer = 0;
        } else if (closer) {
            put(&words, *next == '\n' ? ';' : *next, origin);
        } else if (strchr("'\"`", *next)) {
            closer = *next;
        } else if (*next == '$' && next[1] == '(') {
            closer = ')';
            i++;
        } else if (strchr(";&|()", *next) || (*next == '\n' && typed)) {
            for (const char *byte = "\n;\n"; *byte; byte++)
                put(&words, *byte, origin);
        } else {
            put(&words, strchr(" \t\r", *next) ? '\n' : *next, origin);
        }
    }
    return words;
}

static void mark(const struct words *words, size_t start, size_t end, bool *secret)
{
    for (size_t i = start; i < end; i++)
        secret[words->origins[i]] = true;
}

/* Where the value starts if the word reads NAME=VALUE, or make's NAME+=VALUE; else 0. */
static size_t value_offset(const char *word)
{
    size_t name = strspn(word, UPPER_CASE "abcdefghijklmnopqrstuvwxyz");
    size_t equals = name + strspn(word + name, "+:?");
    return name && word[equals] == '=' ? equals + 1 : 0;
}

/* A build's usual settings are shown, so that the command can be run again. */
static bool is_build_setting(const char *word)
{
    static const char pattern[] =
        "^((CC|CXX)=(gcc|g\\+\\+|cc|c\\+\\+|clang|clang\\+\\+)(-[0-9]+)?|"
        "[A-Z_0-9]+=(yes|no|on|off|true|false|YES|NO|ON|OFF|0|1)|([A-Z_]*FLAGS|OPT)\\+?="
        "((-O[0-3sgz]?|-g[0-3]?|-[fmW][A-Za-z-]+|-(std|march|mtune)=[a-z0-9+-]+|-DNDEBUG|-pipe)( "
        "+|$))+)$";
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        abort();
    bool matches = regexec(&regex, word, 0, NULL, 0) == 0;
    regfree(&regex);
    return matches;
}

/* An argument such as dd's if=FILE is no assignment. It is one before a command's name, after a
 * command that takes variables, in capitals, and at the start of what may be a quoted command. */
static void mark_assignments(const struct words *words, bool *secret)
{
    const char *const *starters = LIST(";", "!", "{", "if", "then", "else", "do", "time", "-[ce]");
    const char *const *takers = LIST("env", "*/env", "export", "declare", "local", "readonly",
                                     "sudo", "*make", "*configure");
    bool at_start = true, takes_variables = false;
    for (size_t at = 0, length; at < words->length; at += length + 1) {
        length = strcspn(words->text + at, "\n");
        const char *word = text_copy(words->text + at, length);
        size_t value = value_offset(word);
        bool in_capitals = strspn(word, UPPER_CASE "+:?") + 1 == value;
        bool assigns = value && (at_start || takes_variables || in_capitals || strchr(word, ' '));
        if (assigns && !is_build_setting(word))
            mark(words, at + value, at + length, secret);
        at_start = (at_start && value) || text_matches(word, starters);
        takes_variables = (takes_variables && *word != ';') || text_matches(word, takers);
    }
}

static void mark_matches(const struct words *words, const char *pattern, bool *secret)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
        abort();
    regmatch_t groups[MOST_GROUPS] = {{0, (regoff_t)words->length}};
    while (regexec(&regex, words->text, COUNT(groups), groups, REG_STARTEND) == 0) {
        const regmatch_t *last = &groups[regex.re_nsub];
        mark(words, (size_t)last->rm_so, (size_t)last->rm_eo, secret);
        groups[0] = (regmatch_t){groups[0].rm_eo, (regoff_t)words->length};
    }
    regfree(&regex);
}

static void words_free(struct words *words)
{
    free(words->text);
    free(words->origins);
}

/* For each byte of the command, whether it is part of a secret. On the heap. */
static bool *find_secrets(const char *command)
{
    size_t length = strlen(command);
    bool *secret = xcalloc(length + 1, sizeof *secret);
    struct words words = {xcalloc(length + 1, 1), xcalloc(length + 1, sizeof(size_t)), length};
    for (size_t i = 0; i < length; i++) {
        words.text[i] = command[i];
        words.origins[i] = i;
    }
    for (int level = 0; level < MOST_NESTING; level++) {
        struct words outer = words;
        words = split(&outer, level == 0);
        bool settled = level > 0 && strcmp(words.text, outer.text) == 0;
        words_free(&outer);
        if (settled)
            break;
        mark_assignments(&words, secret);
        for (size_t i = 0; i < COUNT(patterns); i++)
            mark_matches(&words, patterns[i], secret);
    }
    words_free(&words);
    return secret;
}

const char *secrets_hide(const char *command)
{
    bool *secret = find_secrets(command), hiding = false;
    struct buffer shown = {0};
    for (size_t i = 0; command[i]; i++) {
        bool hidden = secret[i] || (command[i] == '\\' && secret[i + 1]);
        if (!hidden)
            buffer_add(&shown, command + i, 1);
        else if (!hiding)
            buffer_add_text(&shown, "***");
        hiding = hidden;
    }
    free(secret);
    return buffer_finish(&shown);
}
