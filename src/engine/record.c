/* The file has the fields (see toolchain/files/fields.h) FORMAT KEY [RESULT_ID], "facts"... and
 * "inputs"...
 */
#include "engine/record.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/units.h"
#include "toolchain/files/fields.h"

#include <inttypes.h>
#include <xxhash.h>

static const char FORMAT[] = "temper-record 1";

static const char *hash_text(const struct buffer *bytes)
{
    return text_format("%016" PRIx64, XXH3_64bits(bytes->bytes, bytes->size));
}

void work_key_add(struct work_key *key, const char *tag, const char *const *values)
{
    fields_add(&key->parts, tag, values);
}

bool work_key_add_content(struct work_key *key, const char *tag, const char *path)
{
    struct strings files = {0};
    bool ok = folder_files(path, &files);
    for (size_t i = 0; ok && i < files.count; i++) {
        struct buffer content = {0};
        ok = file_read(files.at[i], &content);
        work_key_add(key, tag, LIST(hash_text(&content), path_inside(files.at[i], path)));
        buffer_free(&content);
    }
    return ok;
}

const char *work_key_finish(struct work_key *key)
{
    work_key_add(key, FORMAT, NULL);
    const char *hash = hash_text(&key->parts);
    buffer_free(&key->parts);
    return hash;
}

const char *file_stamp(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return "missing";
    return text_format("%ju %jd %jd.%ld", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                       (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

struct timespec file_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

void record_add_input(struct work_record *record, const char *path, struct timespec started)
{
    struct stat file;
    bool changed = stat(path, &file) == 0 && time_is_before(started, file.st_ctim);
    strings_extend(&record->inputs, LIST(path, changed ? "changed" : file_stamp(path)));
}

void record_add_fact(struct work_record *record, const char *name, const char *value)
{
    strings_extend(&record->facts, LIST(name, value));
}

struct strings record_facts(const struct work_record *record, const char *name)
{
    struct strings values = {0};
    for (size_t i = 0; i + 1 < record->facts.count; i += 2)
        if (text_equal(record->facts.at[i], name))
            strings_add(&values, record->facts.at[i + 1]);
    return values;
}

const char *record_fact(const struct work_record *record, const char *name)
{
    struct strings values = record_facts(record, name);
    return values.count ? values.at[0] : NULL;
}

const char *record_new_result_id(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return text_format("%jd.%09ld", (intmax_t)now.tv_sec, now.tv_nsec);
}

bool record_write(const struct work_record *record, const char *path)
{
    struct buffer bytes = {0};
    fields_add(&bytes, FORMAT, LIST(record->key, record->result_id));
    fields_add(&bytes, "facts", record->facts.at);
    fields_add(&bytes, "inputs", record->inputs.at);
    bool ok = file_write(path, bytes.bytes, bytes.size, OUTPUT_SYNCED);
    buffer_free(&bytes);
    return ok;
}

static bool inputs_hold(const struct strings *inputs)
{
    for (size_t i = 0; i + 1 < inputs->count; i += 2)
        if (!text_equal(file_stamp(inputs->at[i]), inputs->at[i + 1]))
            return false;
    return true;
}

bool record_find(const char *path, const char *key, struct work_record *record)
{
    struct buffer file = {0};
    struct strings head, facts, inputs;
    size_t offset = 0;
    if (!path_is_file(path) || !file_read(path, &file))
        return false;
    struct buffer kept = {text_copy(file.bytes, file.size), file.size, file.size};
    buffer_free(&file);
    if (!fields_next(&kept, &offset, &head) || !fields_next(&kept, &offset, &facts) ||
        !fields_next(&kept, &offset, &inputs))
        return false;
    if (head.count < 2 || !text_equal(head.at[0], FORMAT) || !text_equal(head.at[1], key))
        return false;
    struct work_record found = {.key = key, .result_id = head.at[2]};
    strings_extend(&found.facts, facts.at + 1);
    strings_extend(&found.inputs, inputs.at + 1);
    if (!inputs_hold(&found.inputs))
        return false;
    *record = found;
    return true;
}
