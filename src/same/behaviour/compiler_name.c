/* Each compiler names itself in another number of words, so all of them make one token. */
#include "base/text.h"
#include "same/behaviour/measure.h"
#include "same/scan.h"

static const char *scan_compiler_name(const char *at, const char *end)
{
    const char *next = scan_among(at, end, LIST("gcc", "clang", "llvm", "lld"));
    if (next == at)
        next = scan_pattern(at, end, "g++");
    return next > at ? scan_set(next, end, "+") : scan_pattern(at, end, "GNU C");
}

static const char *scan_vendor(const char *at, const char *end)
{
    return scan_among(at, end, LIST("debian", "ubuntu", "gnu", "compatible", "version"));
}

/* "12.2.0-14+deb12u1", "20220819", or a remark in brackets that has no key of its own. */
static const char *scan_version(const char *at, const char *end, bool after_name)
{
    if (is_one_of(at, end, "(")) {
        const char *close = memchr(at, ')', (size_t)(end - at));
        return close && !memchr(at, '=', (size_t)(close - at)) ? close + 1 : at;
    }
    const char *digits = scan_while(at, end, is_digit), *next = digits;
    bool plausible = after_name || digits - at == 8 || scan_pattern(digits, end, ".9") > digits;
    if (digits == at || !plausible)
        return at;
    while (next < end && (is_name_part(*next) || is_one_of(next, end, ".+~-")))
        next++;
    return next;
}

bool measure_compiler(struct token *token, const char *end)
{
    if (!is_one_of(token->at, end, "cdgluCDGLU"))
        return false;
    bool named = false, after_name = false, versioned = false;
    const char *reached = token->at;
    for (const char *at = reached;; at = scan_set(reached, end, " -_:/")) {
        const char *next = scan_compiler_name(at, end);
        bool is_name = next > at;
        if (!is_name)
            next = scan_vendor(at, end);
        /* A second number with a fraction may be a result, unless brackets came between. */
        bool may_be_version =
            named && (!versioned || !is_one_of(scan_while(at, end, is_digit), end, "."));
        if (next == at && may_be_version) {
            next = scan_version(at, end, after_name);
            versioned = is_one_of(at, end, "0123456789");
        }
        if (next == at)
            break;
        named |= is_name;
        after_name = is_name || (after_name && is_letter(*at));
        reached = next;
    }
    token->end = reached;
    token->kind = TOKEN_COMPILER;
    return named;
}
