/* Decimal numbers that fit 64 bits, read with integer arithmetic alone. */
#include "wrap.h"

enum { MOST_DIGITS = 19 }; /* Any number of this many fits 64 bits. */

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Appends the digits at `at` to `number`, which may wrap around, and returns their end. */
static inline const char *read_digits(const char *at, uint64_t *number)
{
    for (; is_digit(*at); at++)
        *number = *number * 10 + (uint64_t)(*at - '0');
    return at;
}

static inline const char *read_sign(const char *at, bool *negative)
{
    *negative = *at == '-';
    return at + (*at == '-' || *at == '+');
}

static inline const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

/* Takes numbers that all four integer types hold. Their minus sign is the same for each. */
static inline bool read_integer(const char *text, char **end, int base, uint64_t *number)
{
    bool negative;
    if (base != 10 && base != 0)
        return false;
    const char *first = read_sign(skip_spaces(text), &negative);
    *number = 0;
    const char *after = read_digits(first, number);
    if (after == first || after - first >= MOST_DIGITS || (base == 0 && *first == '0'))
        return false;
    *number = negative ? -*number : *number;
    if (end)
        *end = (char *)after;
    return true;
}

#define INTEGER_WRAPPER(type, name, ...)                                                           \
    WRAPPER(type, name, const char *text, char **end, int base)                                    \
    {                                                                                              \
        uint64_t number;                                                                           \
        if (MAY(name) && read_integer(text, end, base, &number))                                   \
            return HIT(name, (type)number);                                                        \
        return __real_##name(text, end, base);                                                     \
    }

INTEGER_WRAPPER(long, strtol)
INTEGER_WRAPPER(long long, strtoll)
INTEGER_WRAPPER(unsigned long, strtoul)
INTEGER_WRAPPER(unsigned long long, strtoull)

static inline void raise_inexact(void)
{
    float sum = 1;
    __asm__ volatile("addss %1, %0" : "+x"(sum) : "x"(0x1p-100F));
}

/* The bits of the double that is nearest to digits * 10^tens, which is digits * 5^tens * 2^tens. */
static uint64_t nearest_double(uint64_t digits, int tens)
{
    uint128 number = digits;
    int twos = tens;
    bool more = false; /* than `number` holds */
    if (tens >= 0) {
        number *= power_of_five(tens);
    } else {
        /* The quotient gets 62 or 63 bits. */
        uint64_t divisor = power_of_five(-tens);
        int shift = 62 + bit_length(divisor) - bit_length(digits);
        uint128 dividend = number << shift;
        number = divide(dividend, divisor);
        more = (uint64_t)dividend != (uint64_t)number * divisor;
        twos -= shift;
    }
    int length = bit_length(number);
    number <<= 128 - length;
    uint64_t mantissa = (uint64_t)(number >> 75), half = (uint64_t)(number >> 74) & 1;
    more |= number << 54 != 0;
    mantissa += half & (more | mantissa);
    if (half || more)
        raise_inexact();
    /* The mantissa's leading bit adds 1 to the exponent, or 2 after a carry. */
    return ((uint64_t)(1021 + length + twos) << 52) + mantissa;
}

/* Whether the text is no number in any locale: not even "inf" or "nan". */
static inline bool is_word(const char *text)
{
    char first = (char)(text[0] | 0x20);
    if (first == 'i' || first == 'n')
        return (text[1] | 0x20) != (first == 'i' ? 'n' : 'a');
    return !text[0] || (first >= 'a' && first <= 'z');
}

/* Adds an exponent such as "e-5" to `tens`, and returns its end; NULL if it is long. */
static inline const char *read_exponent(const char *at, long *tens)
{
    bool negative;
    uint64_t exponent = 0;
    if ((*at | 0x20) != 'e')
        return at;
    const char *first = read_sign(at + 1, &negative), *after = read_digits(first, &exponent);
    if (after - first > 3)
        return NULL;
    *tens += negative ? -(long)exponent : (long)exponent;
    return after == first ? at : after;
}

/* Returns the number's end, or NULL to leave it to the library. */
static inline const char *read_double(const char *text, double *value)
{
    bool negative;
    uint64_t digits = 0;
    long tens = 0;
    *value = 0;
    if (is_word(text))
        return text;
    const char *first = read_sign(skip_spaces(text), &negative), *at = read_digits(first, &digits);
    long count = at - first;
    /* Any other character might be the locale's decimal point. */
    if ((*at | 0x20) == 'x' || (*at && !decimal_point_is_dot()))
        return NULL;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = read_digits(fraction, &digits);
        tens = fraction - at;
        count -= tens;
    }
    if (!count || count > MOST_DIGITS)
        return NULL;
    at = read_exponent(at, &tens);
    if (!at || tens < -MOST_FIVES || tens > MOST_FIVES)
        return NULL;
    if (!digits || (!tens && digits < 1ULL << 53)) {
        *value = (double)(int64_t)digits;
    } else {
        if (!rounds_to_nearest())
            return NULL;
        uint64_t bits = nearest_double(digits, (int)tens);
        memcpy(value, &bits, sizeof bits);
    }
    *value = negative ? -*value : *value;
    return at;
}

WRAPPER(double, strtod, const char *text, char **end)
{
    double value;
    const char *after = MAY(strtod) ? read_double(text, &value) : NULL;
    if (!after)
        return __real_strtod(text, end);
    if (end)
        *end = (char *)after;
    return HIT(strtod, value);
}
