#include "distro/package/tools.h"

#include "base/io/folder.h"
#include "base/system/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

const char *tool_answer(const char *const *command)
{
    struct buffer answer = {0};
    bool ok = process_capture(&(struct process){.argv = command}, &answer);
    answer.size -= answer.size && answer.bytes[answer.size - 1] == '\n';
    const char *text = buffer_finish(&answer);
    return ok ? text : NULL;
}

bool tool_run(const char *const *command, const char *const *env, int *status)
{
    struct process process = {.argv = command, .env = env, .supervised = true};
    if (!process_start(&process))
        return false;
    process_wait(&process, -1);
    *status = process.status;
    return true;
}

const char *const *tool_guarded(const char *const *command)
{
    struct strings guarded = {0};
    strings_extend(&guarded, LIST("/proc/self/exe", "distro", "supervise"));
    strings_extend(&guarded, command);
    return guarded.at;
}

bool tool_folder_claim(const char *path)
{
    int lock = folder_claim(path, NULL);
    return lock >= 0 && (fcntl(lock, F_SETFD, 0) == 0 || fail("cannot lock '%s': %m", path));
}

void rpm_define(struct strings *command, const char *name, const char *value)
{
    strings_extend(command,
                   LIST("--define", text_format("%s %s", name, text_replace(value, "%", "%%"))));
}

struct strings unpack_command(const char *package, const char *folder)
{
    struct strings command = {0};
    if (text_ends(package, ".rpm"))
        strings_extend(&command, LIST("bash", "-o", "pipefail", "-c",
                                      "rpm2archive -n - <\"$0\" | tar -xC \"$1\""));
    else
        strings_extend(&command, LIST("dpkg-deb", "-x"));
    strings_extend(&command, LIST(package, folder));
    return command;
}

const char *search_path(const char *variable, const char *first)
{
    const char *rest = getenv(variable);
    return text_format("%s=%s%s%s", variable, first, rest && *rest ? ":" : "", rest ? rest : "");
}
