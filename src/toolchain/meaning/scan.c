#include "toolchain/meaning/scan.h"

#include "base/buffer.h"
#include "toolchain/meaning/builtins.h"

#include <ctype.h>
#include <string.h>

struct token {
    const char *text;
    size_t length; /* 0 at the end */
};

struct scanner {
    const char *at;
    bool in_system_header, in_compiler_header;
    bool declares_ifunc; /* since the last semicolon */
    struct scan found;
};

/* Where the scanner is among declarations. */
struct position {
    size_t depth; /* of braces, other than those of namespaces and `extern "C"` */
    struct token previous;
    bool at_start, is_namespace, is_static, is_inline; /* of the declaration so far */
};

static bool is(struct token token, const char *text)
{
    return token.length && token.text[0] == text[0] &&
           strncmp(token.text, text, token.length) == 0 && !text[token.length];
}

static bool is_any(struct token token, const char *const *texts)
{
    for (; *texts; texts++)
        if (is(token, *texts))
            return true;
    return false;
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

static void add_once(struct strings *list, const char *text, size_t length)
{
    for (size_t i = 0; i < list->count; i++)
        if (is((struct token){text, length}, list->at[i]))
            return;
    strings_add(list, text_copy(text, length));
}

/* `arguments` is as in ("O3,no-tree-pre", 2). */
static void add_optimizations(struct scan *found, const char *arguments)
{
    struct strings words = strings_split(arguments, "(),\" \t\n");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.at[i];
        const char *prefix = *word == '-' ? "" : *word == 'O' ? "-" : isdigit(*word) ? "-O" : "-f";
        strings_add(&found->optimizations, text_format("%s%s", prefix, word));
    }
}

static void read_pragma(struct scanner *scanner, const char *line)
{
    struct strings words = strings_split(line, " \t(");
    const char *name =
        text_format("%s %s", words.count ? words.at[0] : "", words.count > 1 ? words.at[1] : "");
    if (text_equal(name, "GCC optimize"))
        add_optimizations(&scanner->found, strstr(line, "optimize") + strlen("optimize"));
    else
        add_once(&scanner->found.pragmas, name, strlen(name));
}

/* A pragma, or a line marker: # LINE "FILE" FLAGS, where the flag 3 is for a system header. */
static void read_directive(struct scanner *scanner)
{
    size_t length = strcspn(scanner->at, "\n");
    const char *line = text_copy(scanner->at, length), *flags = strrchr(line, '"');
    scanner->at += length;
    const char *pragma = text_after(line, "#pragma ");
    if (pragma && !scanner->in_compiler_header) {
        read_pragma(scanner, pragma);
    } else if (flags && line[1] == ' ') {
        scanner->in_system_header = strchr(flags, '3');
        scanner->in_compiler_header = scanner->in_system_header &&
                                      text_matches(line, LIST("*/lib*/gcc*/*", "*/lib*/clang/*"));
    }
}

static const char *end_of_quoted(const char *start)
{
    const char *c = start + 1;
    while (*c && *c != *start && *c != '\n')
        c += c[0] == '\\' && c[1] ? 2 : 1;
    return c + (*c == *start);
}

/* `quote` starts "DELIMITER(...)DELIMITER". */
static const char *end_of_raw_string(const char *quote)
{
    const char *closing = text_format(")%.*s\"", (int)strcspn(quote + 1, "(\n"), quote + 1);
    const char *end = strstr(quote, closing);
    return end ? end + strlen(closing) : end_of_quoted(quote);
}

static const char *end_of_token(const char *start)
{
    if (*start == '"' || *start == '\'')
        return end_of_quoted(start);
    if (!is_word_character(*start))
        return start + (*start != '\0');
    const char *c = start;
    bool number = isdigit((unsigned char)*start);
    while (is_word_character(*c) || (number && *c == '\'' && is_word_character(c[1])))
        c++;
    struct token word = {start, (size_t)(c - start)};
    return *c == '"' && is_any(word, LIST("R", "LR", "uR", "UR", "u8R")) ? end_of_raw_string(c) : c;
}

static struct token next(struct scanner *scanner)
{
    for (;;) {
        while (isspace((unsigned char)*scanner->at))
            scanner->at++;
        if (*scanner->at != '#')
            break;
        read_directive(scanner);
    }
    const char *start = scanner->at;
    scanner->at = end_of_token(start);
    return (struct token){start, (size_t)(scanner->at - start)};
}

static void note_attribute(struct scanner *scanner, struct token name)
{
    if (scanner->in_compiler_header || !is_word_character(*name.text))
        return;
    if (name.length > 4 && text_starts(name.text, "__"))
        name = (struct token){name.text + 2, name.length - 4};
    struct scan *found = &scanner->found;
    if (is(name, "optimize")) {
        struct buffer arguments = {0};
        struct scanner ahead = {.at = scanner->at};
        for (struct token token; (token = next(&ahead)).length && !is(token, ")");)
            buffer_add(&arguments, token.text, token.length);
        add_optimizations(found, buffer_finish(&arguments));
        return;
    }
    add_once(&found->attributes, name.text, name.length);
    if (!scanner->in_system_header) {
        found->marks_used |= is(name, "used");
        scanner->declares_ifunc |= is(name, "ifunc");
        found->names_section |= is(name, "section");
        found->changes_target |= is_any(name, LIST("target", "target_clones"));
    }
}

/* What follows __attribute__: ((NAME, NAME(ARGUMENTS))). */
static void read_gnu_attributes(struct scanner *scanner)
{
    size_t depth = 0;
    struct token token;
    do {
        token = next(scanner);
        if (is(token, "("))
            depth++;
        else if (is(token, ")") && depth)
            depth--;
        else if (depth == 2)
            note_attribute(scanner, token);
    } while (token.length && depth);
}

/* What follows "[[". Only a name that follows a colon is not the standard's own. */
static void read_bracketed_attributes(struct scanner *scanner)
{
    bool qualified = false, has_using = false;
    size_t depth = 0;
    for (struct token token; (token = next(scanner)).length && (depth || !is(token, "]"));) {
        if (is(token, "("))
            depth++;
        else if (is(token, ")") && depth)
            depth--;
        else if (qualified && !depth)
            note_attribute(scanner, token);
        has_using |= is(token, "using");
        qualified = is(token, ":") || (has_using && is(token, ","));
    }
}

static void note_own_word(struct scan *found, const struct position *position, struct token word)
{
    bool starts_declaration = position->at_start && !position->depth;
    if (is_any(word, LIST("asm", "__asm", "__asm__"))) {
        found->top_level_asm |= starts_declaration;
        found->asm_statement |= position->depth > 0;
    }
    found->names_builtin |= !position->depth && is_builtin(word.text, word.length);
    found->modules |= starts_declaration && is_any(word, LIST("import", "module", "export"));
    found->float_environment |= is_any(word, LIST("fesetround", "fetestexcept", "feenableexcept"));
    found->asynchronous |=
        is_any(word, LIST("signal", "sigaction", "pthread_create", "thrd_create", "thread",
                          "jthread", "jmp_buf", "sigjmp_buf", "longjmp", "siglongjmp", "vfork"));
}

static void advance(struct scanner *scanner, struct position *position, struct token token)
{
    if (is(token, "{")) {
        bool is_scope = position->is_namespace || position->previous.text[0] == '"';
        scanner->found.external_inline |=
            position->is_inline && !position->is_static && !scanner->in_system_header;
        /* The body of a function in the old style follows a semicolon. */
        bool is_body = !position->depth && (is(position->previous, ")") || position->at_start);
        scanner->found.defines_function |=
            is_body && !scanner->in_system_header && !(position->is_static && position->is_inline);
        position->depth += position->depth || !is_scope;
    } else if (is(token, "}") && position->depth) {
        position->depth--;
    } else if (is(token, ";")) {
        scanner->found.static_ifunc |= scanner->declares_ifunc && position->is_static;
        scanner->declares_ifunc = false;
    }
    if (strchr("{};", token.text[0])) {
        *position = (struct position){position->depth, token, .at_start = true};
    } else if (!is(token, "__extension__")) {
        position->previous = token;
        position->at_start = false;
        position->is_namespace |= is(token, "namespace");
        position->is_static |= is(token, "static");
        position->is_inline |= is_any(token, LIST("inline", "__inline", "__inline__"));
    }
}

struct scan scan_source(const char *text)
{
    struct scanner scanner = {.at = text};
    struct position position = {.previous = {"", 0}, .at_start = true};
    for (struct token token; (token = next(&scanner)).length;) {
        if (is_any(token, LIST("__attribute__", "__attribute"))) {
            read_gnu_attributes(&scanner);
        } else if (is(token, "[") && is(position.previous, "[")) {
            read_bracketed_attributes(&scanner);
        } else {
            if (!scanner.in_system_header)
                note_own_word(&scanner.found, &position, token);
            advance(&scanner, &position, token);
        }
    }
    return scanner.found;
}
