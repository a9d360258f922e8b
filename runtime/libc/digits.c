/* A double is mantissa * 2^twos, so its digits are those of a ratio of two integers. */
#include "digits.h"

enum { MOST_SIGNIFICANT = 18 }; /* One digit more must still fit 64 bits. */

struct binary {
    uint64_t mantissa; /* odd, or 0 */
    int twos;
};

static uint64_t power_of_ten(int exponent)
{
    return power_of_five(exponent) << exponent;
}

/* number * 10^tens as the nearest integer, and of two the even one. */
static bool scale(struct binary number, int tens, uint64_t *result)
{
    *result = 0;
    if (tens < -MOST_FIVES || tens > MOST_FIVES)
        return false;
    if (!number.mantissa)
        return true;
    uint128 dividend = (uint128)number.mantissa * power_of_five(tens > 0 ? tens : 0);
    uint128 divisor = power_of_five(tens < 0 ? -tens : 0);
    int twos = number.twos + tens, up = twos > 0 ? twos : 0, down = up - twos;
    if (bit_length(dividend) + up > 127 || bit_length(divisor) + down > 127)
        return false;
    dividend <<= up;
    divisor <<= down;
    if (tens < 0 && (divisor >> 64 || dividend >> 64 >= divisor))
        return false;
    uint128 quotient = tens >= 0 ? dividend >> down : divide(dividend, (uint64_t)divisor);
    uint128 twice_rest = 2 * (dividend - quotient * divisor);
    quotient += twice_rest + (quotient & 1) > divisor;
    *result = (uint64_t)quotient;
    return quotient >> 64 == 0;
}

/* `digits` with a point before the last `places` of them. */
static char *with_point(char *end, uint64_t digits, int places)
{
    for (; places >= 2; places -= 2, digits /= 100) {
        decimal_digits(end, digits % 100); /* It always writes a pair. */
        end -= 2;
    }
    if (places) {
        *--end = (char)('0' + digits % 10);
        digits /= 10;
    }
    *--end = '.';
    return decimal_digits(end, digits);
}

static char *fixed(char *end, uint64_t digits, int places)
{
    if (!places)
        return decimal_digits(end, digits);
    return decimal_point_is_dot() ? with_point(end, digits, places) : NULL;
}

/* The first `count` digits, and the power of ten of the first. */
static bool significant(struct binary number, int count, uint64_t *digits, int *tens)
{
    /* 78913 / 2^18 is log10(2). This is right, or 1 too small. */
    *tens = number.mantissa ? (bit_length(number.mantissa) + number.twos - 1) * 78913 >> 18 : 0;
    if (count > MOST_SIGNIFICANT || !scale(number, count - 1 - *tens, digits))
        return false;
    return *digits < power_of_ten(count) || scale(number, count - 1 - ++*tens, digits);
}

static char *exponent(char *end, int tens, bool capital)
{
    decimal_digits(end, (uint64_t)(tens < 0 ? -tens : tens));
    end[-3] = tens < 0 ? '-' : '+';
    end[-4] = capital ? 'E' : 'e';
    return end - 4;
}

static bool is_short_integer(struct binary number, int most_digits)
{
    if (number.twos < 0 || number.twos + bit_length(number.mantissa | 1) > 63)
        return false;
    return most_digits > MOST_SIGNIFICANT ||
           number.mantissa << number.twos < power_of_ten(most_digits);
}

char *__temper_double_digits(char *end, double value, char conversion, int precision)
{
    uint64_t bits, digits;
    memcpy(&bits, &value, sizeof bits);
    struct binary number = {0};
    if (bits << 1) {
        int biased = (int)(bits >> 52 & 0x7ff);
        if (biased == 0 || biased == 0x7ff)
            return NULL;
        uint64_t mantissa = bits % (1ULL << 52) + (1ULL << 52);
        int zeros = __builtin_ctzll(mantissa);
        number = (struct binary){mantissa >> zeros, biased - 1075 + zeros};
    }
    bool general = (conversion | 0x20) == 'g';
    int count = general && precision ? precision : precision + 1, tens;
    if (general && is_short_integer(number, count))
        return decimal_digits(end, number.mantissa << number.twos);
    if (!rounds_to_nearest())
        return NULL;
    if (conversion == 'f')
        return scale(number, precision, &digits) ? fixed(end, digits, precision) : NULL;
    if (!significant(number, count, &digits, &tens))
        return NULL;
    int places = count - 1;
    if (general && tens >= -4 && tens < count)
        places -= tens;
    else
        end = exponent(end, tens, conversion < 'a');
    for (; general && places && digits % 10 == 0; places--)
        digits /= 10;
    return fixed(end, digits, places);
}
