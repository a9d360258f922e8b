#include "base/io/settings.h"

#include "base/io/file.h"
#include "base/io/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>
#include <sys/stat.h>

static struct setting split(const char *line, size_t length, size_t number)
{
    char *key = text_copy(line, length);
    char *value = key + strcspn(key, " \t");
    if (*value)
        *value++ = '\0';
    return (struct setting){key, value + strspn(value, " \t"), number};
}

static bool accept_heading(const struct settings_format *format, const struct setting *heading,
                           struct settings *settings)
{
    uint64_t version;
    if (!text_equal(heading->key, format->name) || !parse_count(heading->value, &version) ||
        version == 0)
        return fail("expected '%s %u', found '%.60s'", format->name, format->version, heading->key);
    if (version > format->version) {
        fail("version %s is newer than version %u, which this temper reads", heading->value,
             format->version);
        return fail_hint("upgrade temper");
    }
    settings->version = (unsigned)version;
    return true;
}

static bool accept(const struct settings_format *format, const struct setting *setting,
                   struct settings *settings)
{
    if (text_matches(setting->key, format->once)) {
        const struct setting *first = settings_find(settings, setting->key);
        if (first)
            return fail("'%s' was already set on line %zu", setting->key, first->line);
    } else if (!format->repeated || !text_matches(setting->key, format->repeated)) {
        struct strings keys = {0};
        strings_extend(&keys, format->once);
        strings_extend(&keys, format->repeated);
        fail("unknown key '%.60s'", setting->key);
        return fail_hint("the keys are %s", strings_join(&keys, ", "));
    }
    if (!*setting->value)
        return fail("'%s' has no value", setting->key);
    settings->at[settings->count++] = *setting;
    return true;
}

static bool parse(const struct buffer *content, const struct settings_format *format,
                  struct settings *settings)
{
    struct lines lines;
    const char *line;
    size_t length;
    if (!lines_open(&lines, content->bytes, content->size))
        return fail_context("cannot read '%s'", settings->path);
    struct lines counting = lines;
    while (lines_next(&counting, &line, &length)) {
    }
    settings->at = forever_alloc(counting.number * sizeof *settings->at);
    while (lines_next(&lines, &line, &length)) {
        line_trim(&line, &length);
        if (length == 0 || line[0] == '#')
            continue;
        struct setting setting = split(line, length, lines.number);
        bool ok = memchr(line, '\0', length)
                      ? fail("the line holds a NUL byte; save the file as UTF-8 text")
                      : (settings->version ? accept : accept_heading)(format, &setting, settings);
        if (!ok)
            return settings_blame(settings, &setting);
    }
    return settings->version || fail("cannot read '%s': expected '%s %u', found nothing",
                                     settings->path, format->name, format->version);
}

bool settings_read(const char *path, const struct settings_format *format,
                   struct settings *settings)
{
    *settings = (struct settings){.path = path};
    struct stat status;
    if (stat(path, &status) == 0 &&
        (status.st_size > SETTINGS_MAX_BYTES || S_ISCHR(status.st_mode)))
        return fail("cannot read '%s': it is not a text file of at most %s", path,
                    format_size(SETTINGS_MAX_BYTES));
    struct buffer content = {0};
    bool ok = file_read(path, &content) && parse(&content, format, settings);
    buffer_free(&content);
    return ok;
}

const struct setting *settings_find(const struct settings *settings, const char *key)
{
    for (size_t i = 0; i < settings->count; i++)
        if (text_equal(settings->at[i].key, key))
            return &settings->at[i];
    return NULL;
}

bool settings_blame(const struct settings *settings, const struct setting *setting)
{
    return fail_context("cannot read '%s': line %zu", settings->path, setting->line);
}
