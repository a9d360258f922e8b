#include "report/html.h"

#include "base/buffer.h"

#include <string.h>

const char *escaped(const char *text)
{
    struct buffer html = {0};
    for (; text && *text; text++) {
        if (strchr("&<>\"'", *text))
            buffer_printf(&html, "&#%d;", *text);
        else
            buffer_add(&html, text, 1);
    }
    return buffer_finish(&html);
}
