#include "format.h"

#include "digits.h"

/* What stands between a '%' and its conversion. */
struct style {
    bool left, zeros, wide;
    char plus;            /* what a number that is not negative starts with, or NUL */
    int width, precision; /* -1: no precision */
};

/* What a conversion makes, before it is padded to the width. */
struct field {
    char sign; /* or NUL */
    int zeros;
    const char *bytes;
    size_t size;
};

static inline bool is_floating(char conversion)
{
    return conversion == 'f' || (conversion | 0x20) == 'e' || (conversion | 0x20) == 'g';
}

/* A width or a precision, from the format or the arguments. Anything large is FORMAT_ROOM. */
static inline int read_amount(const char **at, va_list *arguments)
{
    long amount = 0;
    if (**at == '*') {
        ++*at;
        amount = va_arg(*arguments, int);
    } else {
        for (; **at >= '0' && **at <= '9' && amount < FORMAT_ROOM; ++*at)
            amount = amount * 10 + (**at - '0');
    }
    return amount > -FORMAT_ROOM && amount < FORMAT_ROOM ? (int)amount : FORMAT_ROOM;
}

/* Returns where the conversion is. What it does not know is left to fail as a conversion. */
static inline const char *read_style(const char *at, va_list *arguments, struct style *style)
{
    *style = (struct style){.precision = -1};
    if (*at <= '9') {
        for (; *at == '-' || *at == '0' || *at == '+' || *at == ' '; at++) {
            style->left |= *at == '-';
            style->zeros |= *at == '0';
            if (*at == '+' || (*at == ' ' && !style->plus))
                style->plus = *at;
        }
        int width = read_amount(&at, arguments);
        style->left |= width < 0;
        style->width = width < 0 ? -width : width;
        if (*at == '.') {
            at++;
            int precision = read_amount(&at, arguments);
            style->precision = precision < 0 ? -1 : precision;
        }
    }
    style->wide = *at == 'l' || *at == 'z' || *at == 'j' || *at == 't';
    if (!style->wide)
        return at;
    const char *conversion = at + (at[0] == 'l' && at[1] == 'l' ? 2 : 1);
    /* Of these, only a single 'l' surely leaves a floating conversion with a double. */
    return is_floating(*conversion) && !(at[0] == 'l' && conversion == at + 1) ? at : conversion;
}

static inline char *binary_digits(char *end, uint64_t number, char conversion)
{
    const char *digits = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    int bits = conversion == 'o' ? 3 : 4;
    do
        *--end = digits[number & ((1U << bits) - 1)];
    while (number >>= bits);
    return end;
}

static inline void convert_integer(char conversion, struct style *style, va_list *arguments,
                                   char *end, struct field *field)
{
    uint64_t number;
    if (conversion == 'd' || conversion == 'i') {
        int64_t value = style->wide ? va_arg(*arguments, int64_t) : va_arg(*arguments, int);
        number = value < 0 ? -(uint64_t)value : (uint64_t)value;
        field->sign = (char)(value < 0 ? '-' : style->plus);
    } else {
        number = style->wide ? va_arg(*arguments, uint64_t) : va_arg(*arguments, unsigned);
    }
    bool decimal = conversion == 'd' || conversion == 'i' || conversion == 'u';
    field->bytes = decimal ? decimal_digits(end, number) : binary_digits(end, number, conversion);
    field->size = number || style->precision ? (size_t)(end - field->bytes) : 0;
    if (style->precision > (int)field->size)
        field->zeros = style->precision - (int)field->size;
    style->zeros &= style->precision < 0;
}

static inline bool convert_double(char conversion, const struct style *style, va_list *arguments,
                                  char *end, struct field *field)
{
    double value = va_arg(*arguments, double);
    field->sign = (char)(__builtin_signbit(value) ? '-' : style->plus);
    field->bytes =
        __temper_double_digits(end, value, conversion, style->precision < 0 ? 6 : style->precision);
    if (!field->bytes)
        return false;
    field->size = (size_t)(end - field->bytes);
    return true;
}

/* A number or a character is written before `end`. */
static inline bool convert(char conversion, struct style *style, va_list *arguments, char *end,
                           struct field *field)
{
    switch (conversion) {
    case 'd':
    case 'i':
    case 'u':
    case 'o':
    case 'x':
    case 'X':
        convert_integer(conversion, style, arguments, end, field);
        return true;
    case 'c':
        end[-1] = (char)va_arg(*arguments, int);
        *field = (struct field){.bytes = end - 1, .size = 1};
        return !style->wide && !style->zeros;
    case 's':
        field->bytes = va_arg(*arguments, const char *);
        if (!field->bytes || style->wide || style->zeros)
            return false;
        field->size = strnlen(field->bytes, style->precision < 0 ? FORMAT_ROOM : style->precision);
        return true;
    default:
        return is_floating(conversion) && convert_double(conversion, style, arguments, end, field);
    }
}

static inline char *fill(char *to, char byte, long count)
{
    if (count <= 0)
        return to;
    memset(to, byte, (size_t)count);
    return to + count;
}

/* Returns the field's end, or NULL if that would not be before `limit`. */
static inline char *put_field(char *to, const char *limit, const struct style *style,
                              const struct field *field)
{
    long used = (field->sign != 0) + field->zeros + (long)field->size, gap = style->width - used;
    if ((gap > 0 ? style->width : used) >= limit - to)
        return NULL;
    bool zeros = style->zeros && !style->left && gap > 0;
    to = fill(to, ' ', style->left || zeros ? 0 : gap);
    *to = field->sign;
    to = fill(to + (field->sign != 0), '0', zeros ? gap : field->zeros);
    copy_bytes(to, field->bytes, field->size);
    return fill(to + field->size, ' ', style->left ? gap : 0);
}

static inline bool is_within(const char *text, const char *start, size_t size)
{
    return (uintptr_t)text - (uintptr_t)start < size;
}

int __temper_format(char *text, const char *format, va_list *arguments, const char *guarded,
                    size_t guarded_size)
{
    char *to = text, number[NUMBER_ROOM];
    const char *limit = text + FORMAT_ROOM;
    if (!format || is_within(format, guarded, guarded_size))
        return -1;
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            *to++ = *at;
            if (to == limit)
                return -1;
            continue;
        }
        struct style style;
        struct field field = {0};
        at = read_style(at, arguments, &style);
        if (style.precision == FORMAT_ROOM ||
            !convert(*at, &style, arguments, number + NUMBER_ROOM, &field))
            return -1;
        if (*at == 's' && is_within(field.bytes, guarded, guarded_size))
            return -1;
        to = put_field(to, limit, &style, &field);
        if (!to)
            return -1;
    }
    return (int)(to - text);
}
