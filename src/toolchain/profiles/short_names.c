#include "toolchain/profiles/short_names.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "toolchain/profiles/stage_profile.h"

/* A trained source that is still in its place, and is another file, only shares the name. */
static bool may_be_same(const char *trained, const char *source)
{
    if (!text_equal(path_name(trained), path_name(source)))
        return false;
    return !path_exists(trained) || path_same_file(trained, source);
}

static bool is_respelled(const char *folder, const char *source)
{
    struct buffer list = {0};
    if (!file_read(path_join(folder, SHORT_SOURCES), &list))
        return false;
    struct strings trained = strings_split(buffer_finish(&list), "\n");
    if (strings_has(&trained, source))
        return false;
    for (size_t i = 0; i < trained.count; i++)
        if (may_be_same(trained.at[i], source))
            return true;
    return false;
}

static void choose_profile(struct hook_call *call)
{
    const struct cmdline *cmdline = call->cmdline;
    /* An LTO link looks up the counts of `cs` by name too. Short names fit all of its objects. */
    const char *mark = path_join(call->value, "used");
    bool compiles = cmdline->sources.count;
    if (compiles ? !is_respelled(call->value, cmdline->sources.at[0]) : !path_exists(mark))
        return;
    if (compiles)
        file_append(mark, "", 0);
    stage_replace_profile(call->stage, path_join(call->value, SHORT_PROFILE));
    strings_add(&call->stage->llvm, SHORT_NAMES_OPTION);
}

const struct hook short_names_hook = {"short-names", .before = choose_profile};
REGISTER_HOOK(short_names_hook);
