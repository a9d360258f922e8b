#include "toolchain/profiles/gcov_notes.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "toolchain/rewrite.h"

gcov_functions gcov_notes_take(const struct stage *stage, const struct cmdline *cmdline, bool cxx)
{
    gcov_functions functions = {0};
    const char *scratch = folder_make_temporary(), *source = cmdline->sources.at[0];
    if (!scratch)
        return functions;
    const char *notes = path_join(scratch, "notes");
    /* The identifier of a static function depends on the name of its object. */
    const char *object = path_join(scratch, path_name(cmdline_object(cmdline, source)));
    struct strings command = {0};
    strings_add(&command, cxx ? stage->compiler.cxx : stage->compiler.cc);
    strings_extend(&command, rewrite_for_source(stage, cmdline, source).at);
    for (size_t i = 0; i < stage->compile.count; i++)
        if (!text_starts(stage->compile.at[i], "-fprofile-"))
            strings_add(&command, stage->compile.at[i]);
    strings_extend(&command,
                   LIST("-fprofile-generate", "-ftest-coverage", "-flto", "-fno-fat-lto-objects",
                        "-c", text_format("-fprofile-note=%s", notes), "-o", object));
    if (process_run(&(struct process){.argv = command.at, .log = "/dev/null"}))
        gcov_read(notes, &functions);
    folder_remove(scratch);
    return functions;
}
