#include "toolchain/launch/twins.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "toolchain/cmdline.h"
#include "toolchain/files/fields.h"

#include <stdio.h>
#include <unistd.h>

static const char *const endings[] = {
    [TWIN_COMMAND] = ".command", [TWIN_LTO] = ".lto", [TWIN_LIBRARY] = ".library",
    [TWIN_TYPED] = ".typed",     [TWIN_ARCHIVE] = "",
};

bool twins_are_writable(const char *links_folder)
{
    const char *folder = path_join(links_folder, "twins");
    return access(path_exists(folder) ? folder : links_folder, W_OK) == 0;
}

struct twins twins_of(const char *links_folder, const void *object, size_t size)
{
    return (struct twins){path_join(links_folder, "twins"), fields_digest(object, size)};
}

const char *twin_path(const struct twins *twins, enum twin_kind kind)
{
    return text_format("%s/%s%s", twins->folder, twins->key, endings[kind]);
}

bool twin_write(const struct twins *twins, enum twin_kind kind, const struct buffer *content)
{
    return file_write(twin_path(twins, kind), content->bytes, content->size, OUTPUT_CACHED);
}

bool twins_begin(const struct twins *twins, const struct strings *typed)
{
    unlink(twin_path(twins, TWIN_TYPED));
    struct buffer record = {0};
    fields_add(&record, path_absolute("."), typed->at);
    bool ok = folder_make(twins->folder) && twin_write(twins, TWIN_COMMAND, &record);
    buffer_free(&record);
    return ok;
}

const char *twin_as_typed(const struct twins *twins)
{
    const char *path = twin_path(twins, TWIN_TYPED);
    if (path_exists(path))
        return path;
    struct buffer records = {0};
    struct strings record, command = {0};
    size_t offset = 0;
    if (!file_read(twin_path(twins, TWIN_COMMAND), &records) ||
        !fields_next(&records, &offset, &record) || record.count < 3)
        return NULL;
    struct cmdline cmdline = cmdline_parse(record.at + 2);
    const char *unfinished = text_format("%s.%d", path, getpid());
    strings_add(&command, record.at[1]);
    strings_extend(&command, cmdline_for_source(&cmdline, cmdline.sources.at[0]).at);
    strings_extend(&command, LIST("-c", "-fno-lto", "-o", unfinished));
    struct process compile = {
        .argv = command_within_limits(&command).at, .folder = record.at[0], .log = "/dev/null"};
    return process_run(&compile) && rename(unfinished, path) == 0 ? path : NULL;
}
