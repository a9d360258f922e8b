#include "recipe/steps/lipo/groups.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "base/io/settings.h"
#include "base/units.h"

#include <inttypes.h>
#include <string.h>

struct group_file *groups_find(const struct groups *groups, const char *path)
{
    union map_value *found = map_get(&groups->by_path, path, strlen(path));
    return found ? found->pointer : NULL;
}

struct group_file *groups_add(struct groups *groups, const char *path)
{
    union map_value *slot = map_put(&groups->by_path, path, strlen(path));
    if (!slot->pointer) {
        struct group_file *file = forever_alloc(sizeof *file);
        file->path = path;
        slot->pointer = file;
        vec_push(&groups->files, file);
    }
    return slot->pointer;
}

struct group_file *groups_find_source(const struct groups *groups, const char *root,
                                      const char *source)
{
    const char *real = path_real(source);
    const char *path = real ? path_inside(real, root) : NULL;
    return path ? groups_find(groups, path) : NULL;
}

static bool read_line(struct groups *groups, struct group_file **file, const char *key,
                      const char *value)
{
    if (text_equal(key, "hot"))
        return parse_count(value, &groups->hot_count);
    if (text_equal(key, "file"))
        *file = groups_add(groups, value);
    else if (!*file)
        return fail("'%s' comes before any file", key);
    else if (text_equal(key, "folder"))
        (*file)->folder = value;
    else if (text_equal(key, "source"))
        (*file)->source = value;
    else if (text_equal(key, "flag"))
        strings_add(&(*file)->flags, value);
    else
        strings_add(text_equal(key, "import") ? &(*file)->imports : &(*file)->exports, value);
    return true;
}

bool groups_read(const char *path, struct groups *groups)
{
    const struct settings_format format = {
        .name = "temper-groups",
        .version = 1,
        .once = LIST("hot"),
        .repeated = LIST("file", "folder", "source", "flag", "import", "export"),
    };
    struct settings settings;
    if (!settings_read(path, &format, &settings))
        return false;
    struct group_file *file = NULL;
    for (const struct setting *line = settings.at; line < settings.at + settings.count; line++)
        if (!read_line(groups, &file, line->key, line->value))
            return settings_blame(&settings, line);
    return true;
}

static void write_each(struct buffer *text, const char *key, const struct strings *values)
{
    for (size_t i = 0; i < values->count; i++)
        buffer_printf(text, "%s %s\n", key, values->at[i]);
}

bool groups_write(const char *path, const struct groups *groups)
{
    struct buffer text = {0};
    buffer_printf(&text, "temper-groups 1\nhot %" PRIu64 "\n", groups->hot_count);
    for (size_t i = 0; i < groups->files.count; i++) {
        const struct group_file *file = groups->files.at[i];
        buffer_printf(&text, "\nfile %s\n", file->path);
        if (file->folder && file->source)
            buffer_printf(&text, "folder %s\nsource %s\n", file->folder, file->source);
        write_each(&text, "flag", &file->flags);
        write_each(&text, "import", &file->imports);
        write_each(&text, "export", &file->exports);
    }
    bool ok = file_write(path, text.bytes, text.size, OUTPUT_CACHED);
    buffer_free(&text);
    return ok;
}
