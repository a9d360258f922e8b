/* A program is linked with the allocator at once, since a link under LTO is long. The few that turn
 * out to need their own are then linked again without it. */
#include "recipe/steps/heap/link.h"

#include "base/io/elf.h"
#include "base/io/path.h"
#include "recipe/steps/heap/obstacles.h"
#include "recipe/steps/heap/outcomes.h"
#include "toolchain/intercept/journal.h"

/* The launcher runs one link, which the hooks share. */
static struct {
    bool slabs, statistics, huge_pages; /* what the steps ask for */
    bool large_text;
    struct heap_obstacles obstacles;
    struct strings words; /* now added to the stage */
} this_link;

static bool has_allocator(void)
{
    return !this_link.obstacles.to_malloc;
}

static bool has_operators(void)
{
    return has_allocator() && !this_link.obstacles.to_new && !this_link.obstacles.no_cxx_library;
}

static const char *object(const char *name)
{
    return path_resource(path_join("runtime/heap", name));
}

static struct strings wanted_words(void)
{
    struct strings words = {0};
    /* gcc's LTO does not list malloc among what an object needs, so an archive's own malloc would
     * lose to the allocator's unless it is asked for. */
    if (has_allocator())
        strings_extend(&words, LIST("-Wl,-u,malloc", object("core.o")));
    if (has_operators())
        strings_add(&words, object("new.o"));
    if (has_allocator() && !this_link.slabs)
        strings_add(&words, object("no_slabs.o"));
    if (has_allocator() && this_link.statistics)
        strings_add(&words, object("statistics.o"));
    if (has_allocator() && this_link.huge_pages)
        strings_add(&words, object("huge.o"));
    if (this_link.large_text)
        strings_extend(&words, LIST("-Wl,-z,max-page-size=0x200000", object("text.o")));
    return words;
}

/* Returns whether the link has changed. Other hooks' words stay, even where they are equal. */
static bool update_link(const struct hook_call *call)
{
    struct strings *flags =
        call->cmdline->static_link ? &call->stage->link_static : &call->stage->link_dynamic;
    struct strings words = wanted_words(), kept = {0};
    for (size_t i = 0, ours = 0; i < flags->count; i++) {
        if (ours < this_link.words.count && flags->at[i] == this_link.words.at[ours])
            ours++;
        else
            strings_add(&kept, flags->at[i]);
    }
    strings_extend(&kept, words.at);
    *flags = kept;
    bool changed = !text_equal(strings_join(&words, " "), strings_join(&this_link.words, " "));
    this_link.words = words;
    return changed;
}

static void before(const struct hook_call *call, bool *request)
{
    const struct cmdline *cmdline = call->cmdline;
    bool is_first = !this_link.slabs && !this_link.huge_pages;
    if (cmdline->action != ACTION_LINK || cmdline->relocatable)
        return;
    *request = true;
    if (cmdline->shared)
        return;
    if (is_first)
        this_link.obstacles = heap_obstacles_before(call);
    this_link.obstacles.no_cxx_library |= !this_link.slabs;
    update_link(call);
}

static bool can_take_huge_text(const struct hook_call *call)
{
    struct elf_text text = {0};
    elf_text_add(&text, call->linked);
    return text.bytes >= LARGE_TEXT_BYTES &&
           !cmdline_has(call->cmdline, LIST("-nostdlib", "-nodefaultlibs", "-nolibc", "-m32",
                                            "-mx32", "-T*", "-Wl,*-page-size*"));
}

static void record(const struct hook_call *call)
{
    const struct heap_obstacles *obstacles = &this_link.obstacles;
    struct heap_outcome outcome = {path_name(call->linked), call->cmdline->shared, "",
                                   this_link.words};
    if (obstacles->to_malloc || (obstacles->to_new && this_link.slabs)) {
        outcome.reason = obstacles->to_malloc ? obstacles->to_malloc : obstacles->to_new;
        journal_fallback(call->folder, 0,
                         text_format("%s left a program's %s alone, because %s",
                                     this_link.slabs ? "heap" : "huge-pages",
                                     obstacles->to_malloc ? "malloc" : "operator new",
                                     outcome.reason));
    }
    if (journal_is_open(call->folder) && !heap_outcome_record(call->value, &outcome))
        buffer_printf(call->messages, "temper: note: %s\n", failure_text());
}

static enum hook_result after_link(struct hook_call *call)
{
    if (!call->cmdline->shared) {
        if (has_allocator())
            heap_obstacles_after(call, &this_link.obstacles);
        this_link.large_text |= this_link.huge_pages && can_take_huge_text(call);
        if (update_link(call))
            return HOOK_LINK_AGAIN;
    }
    record(call);
    return HOOK_DONE;
}

static void heap_before(struct hook_call *call)
{
    before(call, &this_link.slabs);
}

static void statistics_before(struct hook_call *call)
{
    before(call, &this_link.statistics);
}

static void huge_pages_before(struct hook_call *call)
{
    before(call, &this_link.huge_pages);
}

static enum hook_result huge_pages_after(struct hook_call *call)
{
    return this_link.slabs ? HOOK_DONE : after_link(call);
}

const struct hook heap_hook = {"heap", .before = heap_before, .after_link = after_link};
const struct hook heap_statistics_hook = {"heap-statistics", .before = statistics_before};
const struct hook huge_pages_hook = {"huge-pages", .before = huge_pages_before,
                                     .after_link = huge_pages_after};
REGISTER_HOOK(heap_hook);
REGISTER_HOOK(heap_statistics_hook);
REGISTER_HOOK(huge_pages_hook);
