/* Gives one rpmbuild the macros of packaging/rpm. They go on the command line, because rpm forgets
 * a file from --load between specs and targets, and --macros is the user's. */
#include "base/io/file.h"
#include "base/io/lines.h"
#include "base/io/path.h"
#include "distro/package/subpackage.h"
#include "distro/package/tools.h"

#include <string.h>

static bool add_macro_file(struct strings *command, const char *name)
{
    struct buffer content = {0}, macro = {0};
    struct lines lines;
    if (!file_read(path_join(path_resource("packaging/rpm"), name), &content) ||
        !lines_open(&lines, content.bytes, content.size))
        return false;
    const char *line;
    for (size_t length; lines_next(&lines, &line, &length);) {
        if (!macro.size && (!length || line[0] != '%'))
            continue;
        buffer_add(&macro, line, length);
        if (length && line[length - 1] == '\\') {
            buffer_add_text(&macro, "\n");
        } else {
            strings_extend(command, LIST("--define", text_copy(macro.bytes + 1, macro.size - 1)));
            macro.size = 0;
        }
    }
    buffer_free(&content);
    buffer_free(&macro);
    return true;
}

static bool add_macros(struct strings *command)
{
    const char *version = tool_answer(LIST("rpmbuild", "--version"));
    if (!version)
        return false;
    version += strcspn(version, "0123456789");
    if (strverscmp(version, "4.18") < 0)
        return fail("rpm 4.18 or later is needed, and 'rpmbuild' is version %s", version);
    if (!add_macro_file(command, "macros.temper") ||
        !add_macro_file(command, strverscmp(version, "4.19.90") < 0 ? "macros.temper-4.18"
                                                                    : "macros.temper-4.20"))
        return false;
    rpm_define(command, "__temper", path_self());
    rpm_define(command, "__temper_share", path_resource("packaging/rpm"));
    return true;
}

bool rpmbuild_run(const char *const *arguments, int *status)
{
    struct strings command = {0};
    strings_add(&command, "rpmbuild");
    if (!add_macros(&command))
        return false;
    strings_extend(&command, arguments);
    return tool_run(tool_guarded(command.at), NULL, status);
}
