#include "toolchain/launch/inputs.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "toolchain/launch/twins.h"

#include <string.h>
#include <sys/resource.h>

link_words link_words_of(const struct cmdline *cmdline)
{
    link_words words = {0};
    for (size_t i = 0; i < cmdline->words.count; i++) {
        const char *word = cmdline->words.at[i];
        enum word_role role = cmdline->roles[i];
        const char *option = cmdline->words.at[i - (role == WORD_VALUE)];
        if (role == WORD_OPTION && text_starts(word, "-Wl,")) {
            struct strings pieces = strings_split(word + strlen("-Wl,"), ",");
            for (size_t k = 0; k < pieces.count; k++)
                vec_push(&words, (struct link_word){pieces.at[k], i});
        } else if (role == WORD_OBJECT || text_matches(option, LIST("-[lLT]*")) ||
                   (role == WORD_VALUE && text_equal(option, "-Xlinker"))) {
            vec_push(&words, (struct link_word){word, i});
        }
    }
    return words;
}

bool link_words_have(const link_words *words, const char *const *patterns)
{
    for (size_t i = 0; i < words->count; i++)
        if (text_matches(words->at[i].text, patterns))
            return true;
    return false;
}

/* The value of the option at `*i`, which is joined to `joined` or follows `apart`; or NULL. */
static const char *take_value(const link_words *words, size_t *i, const char *apart,
                              const char *joined)
{
    const char *word = words->at[*i].text;
    if (!text_equal(word, apart))
        return text_after(word, joined);
    return *i + 1 < words->count ? words->at[++*i].text : NULL;
}

struct strings link_wrapped(const link_words *words)
{
    struct strings names = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *name = take_value(words, &i, "--wrap", "--wrap=");
        strings_extend(&names, LIST(name ? name : take_value(words, &i, "-wrap", "-wrap=")));
    }
    return names;
}

struct strings link_redirected(const link_words *words)
{
    struct strings names = link_wrapped(words);
    for (size_t i = 0; i < words->count; i++) {
        const char *assignment = take_value(words, &i, "--defsym", "--defsym=");
        if (assignment)
            strings_add(&names, text_copy(assignment, strcspn(assignment, "= ")));
    }
    return names;
}

struct strings link_initialisers(const link_words *words)
{
    struct strings names = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->at[i].text;
        if (text_matches(word, LIST("-init=*", "--init=*", "-fini=*", "--fini=*")))
            strings_add(&names, strchr(word, '=') + 1);
        else if (i &&
                 text_matches(words->at[i - 1].text, LIST("-init", "--init", "-fini", "--fini")))
            strings_add(&names, word);
    }
    return names;
}

static const char *find_library(const struct strings *folders, const char *name, bool only_static)
{
    const char *archive = name[0] == ':' ? name + 1 : text_format("lib%s.a", name);
    for (size_t i = 0; i < folders->count; i++) {
        const char *shared = text_format("%s/lib%s.so", folders->at[i], name);
        if (!only_static && path_exists(shared))
            return shared;
        if (path_exists(path_join(folders->at[i], archive)))
            return path_join(folders->at[i], archive);
    }
    return NULL;
}

static bool is_shared_library(const char *path)
{
    return text_matches(path_name(path), LIST("*.so", "*.so.[0-9]*"));
}

static void add_object(struct link_inputs *inputs, const uint8_t *bytes, size_t size, size_t member)
{
    struct link_object object = {bytes, size, .file = inputs->files.count, .member = member};
    object_open(&object.elf, bytes, size);
    if (is_relocatable(bytes, size) || is_bitcode(bytes, size))
        vec_push(&inputs->objects, object);
}

static void add_file(struct link_inputs *inputs, const char *path, size_t word, size_t word_count)
{
    struct link_file file = {.word = word, .word_count = word_count};
    if (!path_is_file(path) || !input_open(&file.input, path))
        return;
    file.is_archive = archive_read(&file.input, &file.members);
    if (!file.is_archive)
        add_object(inputs, file.input.bytes, file.input.size, 0);
    for (size_t i = 0; file.is_archive && i < file.members.count; i++)
        add_object(inputs, file.members.at[i].bytes, file.members.at[i].size, i);
    vec_push(&inputs->files, file);
}

/* A mapped file keeps its descriptor. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* `states` is a stack of bits, for --push-state. The lowest is set where -l finds only archives. */
static uint64_t follow_static_state(uint64_t states, const char *word)
{
    if (text_matches(word, LIST("-Bstatic", "-static", "--static", "-dn", "-non_shared")))
        return states | 1;
    if (text_matches(word, LIST("-Bdynamic", "-dy", "-call_shared")))
        return states & ~(uint64_t)1;
    if (text_ends(word, "-push-state"))
        return states << 1 | (states & 1);
    return text_ends(word, "-pop-state") ? states >> 1 : states;
}

void link_inputs_read(const struct cmdline *cmdline, const struct strings *system,
                      struct link_inputs *inputs)
{
    *inputs = (struct link_inputs){.words = link_words_of(cmdline)};
    const link_words *words = &inputs->words;
    struct strings folders = {0}, system_folders = {0};
    for (size_t i = 0; i < words->count; i++)
        strings_extend(&folders, LIST(take_value(words, &i, "-L", "-L")));
    for (size_t i = 0; i < system->count; i++)
        strings_extend(&system_folders, LIST(text_after(system->at[i], "-L")));
    allow_many_files();
    uint64_t states = cmdline->static_link;
    for (size_t i = 0; i < words->count; i++) {
        size_t first = i;
        const char *word = words->at[i].text, *name = take_value(words, &i, "-l", "-l");
        const char *own = name             ? find_library(&folders, name, states & 1)
                          : word[0] != '-' ? word
                                           : NULL;
        const char *path = name && !own ? find_library(&system_folders, name, states & 1) : own;
        if (path && is_shared_library(path))
            vec_push(&inputs->libraries,
                     (struct link_library){path, name ? text_format("-l%s", name) : path});
        else if (own)
            add_file(inputs, own, first, i + 1 - first);
        states = follow_static_state(states, word);
        i += text_matches(word,
                          LIST("-o", "-R", "--just-symbols", "-Map", "-h", "-soname", "--soname"));
    }
}

/* The copy keeps the archive's name, which --exclude-libs goes by. */
static const char *copy_archive(const struct link_file *file, const struct link_object *objects,
                                size_t count, const char *folder)
{
    archive_members members = {0};
    struct buffer *contents = xcalloc(count, sizeof *contents), copy = {0};
    for (size_t i = 0; i < file->members.count; i++)
        vec_push(&members, file->members.at[i]);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (!objects[i].replacement)
            continue;
        ok = file_read(objects[i].replacement, &contents[i]);
        members.at[objects[i].member].bytes = (const uint8_t *)contents[i].bytes;
        members.at[objects[i].member].size = contents[i].size;
    }
    archive_copy(&file->input, &members, &copy);
    struct twins twins = twins_of(folder, copy.bytes, copy.size);
    const char *path = path_join(twin_path(&twins, TWIN_ARCHIVE), path_name(file->input.path));
    if (ok && !path_exists(path))
        ok = folder_make(path_folder(path)) &&
             file_write(path, copy.bytes, copy.size, OUTPUT_CACHED);
    for (size_t i = 0; i < count; i++)
        buffer_free(&contents[i]);
    free(contents);
    buffer_free(&copy);
    vec_free(&members);
    return ok ? path : NULL;
}

/* `texts` has a new text for each of the linker's words, "" to drop it, or NULL to keep it. */
static struct strings driver_words(const struct cmdline *cmdline, const link_words *words,
                                   const char **texts)
{
    struct strings result = {0};
    for (size_t place = 0, k = 0; place < cmdline->words.count; place++) {
        size_t first = k;
        bool changed = false;
        for (; k < words->count && words->at[k].place == place; k++)
            changed |= texts[k] != NULL;
        if (!changed) {
            strings_add(&result, cmdline->words.at[place]);
            continue;
        }
        if (place && text_equal(cmdline->words.at[place - 1], "-Xlinker"))
            result.at[--result.count] = NULL;
        bool is_list = text_starts(cmdline->words.at[place], "-Wl,");
        for (size_t i = first; i < k; i++) {
            const char *text = texts[i] ? texts[i] : words->at[i].text;
            if (*text)
                strings_extend(&result, is_list ? LIST("-Xlinker", text) : LIST(text));
        }
    }
    return result;
}

bool link_inputs_replace(const struct link_inputs *inputs, const struct cmdline *cmdline,
                         const char *folder, struct cmdline *replaced)
{
    const char **texts = forever_alloc(inputs->words.count * sizeof *texts);
    for (size_t first = 0, end = 0; first < inputs->objects.count; first = end) {
        const struct link_object *objects = inputs->objects.at;
        const struct link_file *file = &inputs->files.at[objects[first].file];
        const char *path = NULL;
        for (; end < inputs->objects.count && objects[end].file == objects[first].file; end++)
            path = path ? path : objects[end].replacement;
        if (path && file->is_archive &&
            !(path = copy_archive(file, objects + first, end - first, folder)))
            return false;
        texts[file->word] = path;
        if (path && file->word_count == 2)
            texts[file->word + 1] = "";
    }
    *replaced = cmdline_parse(driver_words(cmdline, &inputs->words, texts).at);
    return true;
}

bool link_inputs_as_typed(struct link_inputs *inputs, const struct cmdline *cmdline,
                          const char *folder, struct cmdline *replaced)
{
    for (size_t i = 0; i < inputs->objects.count; i++) {
        struct link_object *object = &inputs->objects.at[i];
        struct twins twins = twins_of(folder, object->bytes, object->size);
        object->replacement = twin_as_typed(&twins);
    }
    return link_inputs_replace(inputs, cmdline, folder, replaced);
}
