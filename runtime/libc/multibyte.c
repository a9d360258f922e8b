/* Characters of UTF-8 and of ASCII. The locale is checked on each call: in some other character
 * sets, even a byte below 128 does not stand for itself. */
#include "wrap.h"

#include <locale.h>
#include <wchar.h>
#include <wctype.h>

enum charset { CHARSET_OTHER, CHARSET_ASCII, CHARSET_UTF8 };

/* The table of character classes that stands for `known_charset`. It is from a locale of
 * setlocale(), which glibc never frees, so no other table can come to have its address. */
HIDDEN const unsigned short *__temper_known_classes;
static enum charset known_charset;

/* What towlower() and towupper() have made of ASCII in that locale, or 0 if they were not asked. */
static wint_t known_lower[0x80], known_upper[0x80];

static inline const unsigned short *current_classes(void)
{
    return *__TEMPER_TABLE(unsigned short, __classes);
}

__attribute__((noinline)) static enum charset ask_charset(void)
{
    /* No other character set of glibc's has a name that starts as one of these does. */
    const char *name = nl_langinfo(CODESET);
    enum charset charset = CHARSET_OTHER;
    if (!memcmp(name, "UTF-", 4) && name[4] == '8')
        charset = CHARSET_UTF8;
    else if (!memcmp(name, "ANSI", 4) && name[4] == '_' && name[8] == '4')
        charset = CHARSET_ASCII;
    if (charset != CHARSET_OTHER && __temper_one_thread && uselocale(NULL) == LC_GLOBAL_LOCALE) {
        __temper_known_classes = current_classes();
        known_charset = charset;
        memset(known_lower, 0, sizeof known_lower);
        memset(known_upper, 0, sizeof known_upper);
    }
    return charset;
}

/* A thread's table does not follow a setlocale() in another thread. */
static inline bool in_known_locale(void)
{
    return __temper_one_thread && current_classes() == __temper_known_classes;
}

static inline enum charset current_charset(void)
{
    return in_known_locale() ? known_charset : ask_charset();
}

static inline bool continues(unsigned char byte)
{
    return (byte & 0xc0) == 0x80;
}

static inline bool needs_three_bytes(uint32_t code)
{
    return code >= 0x800 && code <= 0xffff && (code < 0xd800 || code > 0xdfff);
}

/* The length of a whole, valid character of up to three bytes that is not NUL; else 0. */
static inline int decode(wchar_t *wide, const char *text, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)text;
    enum charset charset = text && size ? current_charset() : CHARSET_OTHER;
    if (charset == CHARSET_OTHER || !bytes[0])
        return 0;
    uint32_t code = bytes[0];
    int length = 1;
    if (code >= 0x80) {
        if (charset != CHARSET_UTF8 || code < 0xc2 || code > 0xef)
            return 0;
        length = code < 0xe0 ? 2 : 3;
        code &= 0x1f;
        for (int i = 1; i < length; i++) {
            if ((size_t)i == size || !continues(bytes[i]))
                return 0;
            code = code << 6 | (bytes[i] & 0x3f);
        }
        if (length == 3 && !needs_three_bytes(code))
            return 0;
    }
    if (wide)
        *wide = (wchar_t)code;
    return length;
}

/* The reverse. */
static inline int encode(char *text, wchar_t wide)
{
    uint32_t code = (uint32_t)wide;
    enum charset charset = text && code ? current_charset() : CHARSET_OTHER;
    if (charset != CHARSET_OTHER && code < 0x80) {
        text[0] = (char)code;
        return 1;
    }
    if (charset != CHARSET_UTF8 || (code >= 0x800 && !needs_three_bytes(code)))
        return 0;
    int length = code < 0x800 ? 2 : 3;
    for (int i = length - 1; i > 0; i--, code >>= 6)
        text[i] = (char)(0x80 | (code & 0x3f));
    text[0] = (char)(code | (length == 2 ? 0xc0 : 0xe0));
    return length;
}

WRAPPER(size_t, mbrtowc, wchar_t *wide, const char *text, size_t size, mbstate_t *state)
{
    int length = MAY(mbrtowc) && state && !state->__count ? decode(wide, text, size) : 0;
    return length ? HIT(mbrtowc, (size_t)length) : __real_mbrtowc(wide, text, size, state);
}

WRAPPER(int, mblen, const char *text, size_t size)
{
    int length = MAY(mblen) ? decode(NULL, text, size) : 0;
    return length ? HIT(mblen, length) : __real_mblen(text, size);
}

WRAPPER(int, mbtowc, wchar_t *wide, const char *text, size_t size)
{
    /* After a failure, the library may keep the start of a character for the next call. */
    static bool unfinished;
    int length = MAY(mbtowc) && !unfinished ? decode(wide, text, size) : 0;
    if (length)
        return HIT(mbtowc, length);
    length = __real_mbtowc(wide, text, size);
    if (length || !text)
        unfinished = length < 0;
    return length;
}

WRAPPER(size_t, wcrtomb, char *text, wchar_t wide, mbstate_t *state)
{
    int length = MAY(wcrtomb) && state && !state->__count ? encode(text, wide) : 0;
    return length ? HIT(wcrtomb, (size_t)length) : __real_wcrtomb(text, wide, state);
}

WRAPPER(int, wctomb, char *text, wchar_t wide)
{
    int length = MAY(wctomb) ? encode(text, wide) : 0;
    return length ? HIT(wctomb, length) : __real_wctomb(text, wide);
}

__attribute__((noinline)) static wint_t remember(wint_t *known, wint_t converted)
{
    if (__temper_one_thread && current_charset() != CHARSET_OTHER && in_known_locale())
        *known = converted;
    return converted;
}

#define CASE_WRAPPER(name, known)                                                                  \
    WRAPPER(wint_t, name, wint_t wide)                                                             \
    {                                                                                              \
        if (!MAY(name) || wide >= 0x80)                                                            \
            return __real_##name(wide);                                                            \
        if (in_known_locale() && (known)[wide])                                                    \
            return HIT(name, (known)[wide]);                                                       \
        return remember(&(known)[wide], __real_##name(wide));                                      \
    }

CASE_WRAPPER(towlower, known_lower)
CASE_WRAPPER(towupper, known_upper)
