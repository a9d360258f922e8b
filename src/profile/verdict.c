/* Telling the user what a merger left out. */
#include "profile/merge.h"

static void print_note(const char *path, const struct merge_note *note)
{
    bool dropped = !note->clash || note->clash & CLASH_COUNTERS;
    if (!note->function)
        warn("'%s': %s", path, note->cause);
    else
        warn("'%s': %sfunction '%s': %s", path, dropped ? "dropped " : "", note->function,
             note->cause);
}

void merge_verdict_print(const struct merge_verdict *verdict)
{
    if (verdict->outcome == MERGE_EMPTY)
        warn("skipped '%s': the file is empty", verdict->path);
    else if (verdict->cause)
        warn("skipped '%s': %s", verdict->path, verdict->cause);
    for (size_t i = 0; i < verdict->note_count; i++)
        print_note(verdict->path, &verdict->notes[i]);
}

bool merge_verdict_fail(const struct merge_verdict *verdict)
{
    fail("%s", verdict->cause ? verdict->cause : "the file is empty");
    for (size_t i = verdict->note_count; i--;) {
        const struct merge_note *note = &verdict->notes[i];
        if (!note->clash && note->function)
            fail("function '%s': %s", note->function, note->cause);
        else if (!note->clash)
            fail("%s", note->cause);
    }
    return fail_context("cannot read '%s'", verdict->path);
}

static double lost_share(const struct merge_totals *totals)
{
    if (!totals->bytes)
        return totals->skipped_files ? 1 : 0;
    return (double)totals->lost_bytes / (double)totals->bytes;
}

bool merge_describe_loss(const struct merge_totals *totals, struct buffer *text)
{
    size_t files = totals->skipped_files, functions = totals->dropped_functions;
    if (!files && !functions)
        return false;
    if (files)
        buffer_printf(text, "%zu of %zu file%s", files, totals->files,
                      totals->files == 1 ? "" : "s");
    if (functions)
        buffer_printf(text, "%s%zu function%s", files ? " and " : "", functions,
                      functions == 1 ? "" : "s");
    double percent = 100 * lost_share(totals);
    buffer_printf(text, " %s left out: %s%.1f%% of the input",
                  files + functions == 1 ? "was" : "were", percent < 0.1 ? "under " : "",
                  percent < 0.1 ? 0.1 : percent);
    return true;
}
