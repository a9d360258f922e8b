/* What one run tells the next. */
#include "engine/training/training.h"

static const char *notes_path(const struct engine *engine)
{
    return path_join(engine->workspace.work, "notes");
}

static const char *whole_key(const struct engine *engine, const struct build *baseline,
                             const struct strings *callers)
{
    const struct engine_options *options = &engine->options;
    struct work_key key = {0};
    work_key_add(&key, "caller", callers->at);
    work_key_add(&key, "baseline", LIST(baseline->slot->record.result_id));
    work_key_add(&key, "profile", LIST(options->profile ? file_stamp(options->profile) : NULL));
    training_add_commands_to_key(engine, &key);
    return work_key_finish(&key);
}

bool engine_remember(struct engine *engine, const struct build *baseline, const struct strings *key,
                     const struct strings *notes)
{
    struct work_record record = {.key = whole_key(engine, baseline, key)};
    for (size_t i = 0; i < notes->count; i++)
        record_add_fact(&record, "note", notes->at[i]);
    return record_write(&record, notes_path(engine));
}

struct strings engine_recall(const struct engine *engine, const struct build *baseline,
                             const struct strings *key)
{
    struct work_record record = {0};
    record_find(notes_path(engine), whole_key(engine, baseline, key), &record);
    return record_facts(&record, "note");
}
