/* The file has a line "NAME NUMBER" for each counter, and is rewritten in place under its lock. */
#include "repo/counters.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/units.h"
#include "repo/layout.h"

#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const struct {
    const char *name, *text;
} table[COUNTERS] = {
    [COUNT_COMPILES] = {"compiles", NULL},
    [COUNT_MODULE_HITS] = {"module_hits", NULL},
    [COUNT_MODULE_MISSES] = {"module_misses", NULL},
    [COUNT_OPTIMISER_HITS] = {"optimiser_hits", NULL},
    [COUNT_OPTIMISER_MISSES] = {"optimiser_misses", NULL},
    [COUNT_CODE_HITS] = {"code_hits", NULL},
    [COUNT_CODE_MISSES] = {"code_misses", NULL},
    [COUNT_DUPLICATES] = {"duplicates_avoided", NULL},
    [COUNT_MICROSECONDS_SAVED] = {"microseconds_saved", NULL},
    [REASON_COMPILER] = {"other_compiler", "not the clang that the plugin was built for"},
    [REASON_REPORTS] = {"reports", "remarks, timings or dumps were asked for"},
    [REASON_LLVM_OPTION] = {"llvm_option", "an option changes LLVM in unknown ways"},
    [REASON_PLUGIN] = {"other_plugin", "another plugin is loaded"},
    [REASON_INSTRUMENTATION] = {"instrumentation", "sanitizers or gcov"},
    [REASON_OTHER_FILES] = {"other_files", "the back end reads or writes other files"},
    [REASON_NOT_OBJECT] = {"not_an_object", "the output is bitcode or assembly"},
    [REASON_SPLIT_DWARF] = {"split_dwarf", "debug data goes to a .dwo file"},
    [REASON_CODE_OPTION] = {"code_option", "an option makes code depend on other functions"},
    [REASON_TARGET] = {"other_target", "the target is not x86-64 ELF"},
    [REASON_MODULE_WARNING] = {"module_warning", "the back end warned, and must do so again"},
    [REASON_DAMAGED] = {"damaged", "part of the repository was damaged"},
    [REASON_UNWRITABLE] = {"unwritable", "new entries could not be written"},
    [REASON_WARNING] = {"warning", "the back end warned, and must do so again"},
    [REASON_LABEL_ADDRESS] = {"label_address", "computed goto or asm goto"},
    [REASON_LARGE_TABLES] = {"large_tables", "reaches constants far larger than itself"},
    [REASON_DEVIRTUALISED] = {"devirtualised", "an indirect call became direct"},
    [REASON_UNUSUAL_IR] = {"unusual_ir", "IR that the repository cannot hold"},
    [REASON_UNUSUAL_CODE] = {"unusual_code", "machine code that the repository cannot hold"},
};

const char *counter_name(enum counter counter)
{
    return table[counter].name;
}

const char *reason_text(enum counter reason)
{
    return table[reason].text;
}

struct counters counters_read(const char *folder)
{
    struct counters counters = {0};
    struct buffer content = {0};
    if (file_read(repo_path(folder, "counters"), &content)) {
        struct strings words = strings_split(buffer_text(&content), " \n");
        for (size_t word = 0; word + 1 < words.count; word++)
            for (int i = COUNT_COMPILES; i < COUNTERS; i++)
                if (text_equal(words.at[word], table[i].name))
                    parse_count(words.at[word + 1], &counters.of[i]);
    }
    buffer_free(&content);
    return counters;
}

void counters_add(const char *folder, const struct counters *more)
{
    int fd = repo_lock(folder, "counters", 1);
    if (fd < 0)
        return;
    struct counters old = counters_read(folder);
    struct buffer text = {0};
    for (int i = COUNT_COMPILES; i < COUNTERS; i++)
        if (old.of[i] + more->of[i])
            buffer_printf(&text, "%s %" PRIu64 "\n", table[i].name, old.of[i] + more->of[i]);
    /* Writing past the limit on file size would end the compiler with SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && text.size <= limit.rlim_cur &&
        write_all(fd, text.bytes, text.size))
        (void)!ftruncate(fd, (off_t)text.size);
    buffer_free(&text);
    close(fd);
}

void counters_add_declined(const char *folder, enum counter reason)
{
    struct counters one = {0};
    one.of[COUNT_COMPILES] = one.of[reason] = 1;
    counters_add(folder, &one);
}

bool counters_clear(const char *folder)
{
    return folder_remove(repo_path(folder, "counters"));
}
