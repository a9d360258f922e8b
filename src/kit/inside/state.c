#include "kit/inside/state.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "kit/format.h"
#include "toolchain/intercept/intercept.h"
#include "toolchain/profiles/short_names.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

struct place {
    const char *kit, *root, *state;
    struct compiler compiler;
};

static const char *find_tool(const struct place *place, const char *name)
{
    const char *path = compiler_tool(&place->compiler, name);
    path = path ? path : path_find_program(name);
    if (!path)
        fail("this kit needs %s of %s, which is not installed", name, place->compiler.name);
    return path;
}

/* Appends `line` with this machine's paths in it. */
static bool add_localised(const struct place *place, const char *line, struct buffer *text)
{
    const char *const *pairs =
        LIST(KIT_ROOT, place->root, KIT_STATE, place->state, KIT_HOME, path_folder(path_self()));
    for (const char *found; (found = strstr(line, "/temper-"));) {
        buffer_add(text, line, (size_t)(found - line));
        const char *const *pair = pairs, *tool = text_after(found, KIT_TOOL);
        if (tool) {
            line = find_tool(place, tool);
            if (!line)
                return false;
            break;
        }
        while (*pair && !text_starts(found, *pair))
            pair += 2;
        buffer_add_text(text, *pair ? pair[1] : "/");
        line = found + (*pair ? strlen(*pair) : 1);
    }
    buffer_add_text(text, line);
    return true;
}

/* Copies a text file of the kit with this machine's paths, ending each line with `ending`. */
static bool localise(const struct place *place, const char *from, const char *to, char ending)
{
    struct buffer original = {0}, text = {0};
    bool ok = file_read(from, &original);
    for (char *line = buffer_text(&original), *end; ok && (end = strchr(line, '\n'));
         line = end + 1) {
        end[end > line && end[-1] == '\r' ? -1 : 0] = '\0';
        ok = add_localised(place, line, &text);
        buffer_add(&text, &ending, 1);
    }
    ok = ok && file_write(to, text.bytes, text.size, OUTPUT_CACHED);
    buffer_free(&original);
    buffer_free(&text);
    return ok;
}

static bool copy_data_file(const struct place *place, const char *from, const char *to)
{
    if (!folder_make(path_folder(to)))
        return false;
    if (text_equal(path_name(to), SHORT_SOURCES))
        return localise(place, from, to, '\n');
    if (!text_ends(to, KIT_TEXT_PROFILE))
        return file_copy(from, to);
    const char *profile = text_copy(to, strlen(to) - strlen(KIT_TEXT_PROFILE));
    const char *merger = find_tool(place, "llvm-profdata");
    return merger && localise(place, from, to, '\n') &&
           process_run(&(struct process){.argv = LIST(merger, "merge", "-o", profile, to)});
}

static bool copy_data(const struct place *place)
{
    const char *data = path_join(place->kit, KIT_DATA);
    struct strings files = {0};
    bool ok = !path_exists(data) || folder_files(data, &files);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = copy_data_file(place, files.at[i],
                            path_join(place->state, path_inside(files.at[i], data)));
    return ok;
}

/* An object and its link may be taken for two projects', and must find the same bitcode. */
static bool share_twins(const struct place *place)
{
    const char *shared = path_resource("twins"), *link = path_join(place->state, "twins");
    return folder_make(shared) &&
           (symlink(shared, link) == 0 || fail("cannot create '%s': %m", link));
}

static bool make_state(struct place *place, const char *compiler)
{
    struct stage stage;
    if (!compiler_find(compiler, &place->compiler) || !folder_renew(place->state))
        return false;
    if (!copy_data(place) || !share_twins(place) ||
        !folder_make(path_join(place->state, "scratch")))
        return false;
    if (!localise(place, path_join(place->kit, KIT_STAGE), path_join(place->state, "stage"),
                  '\0') ||
        !stage_load(place->state, &stage))
        return false;
    stage.compiler = place->compiler;
    return intercept_install(place->state, &stage);
}

const char *state_prepare(const char *kit, const char *compiler, const char *root)
{
    const char *state = path_resource(text_format("%016" PRIx64, XXH3_64bits(root, strlen(root))));
    const char *ready = path_join(state, "ready");
    if (path_exists(ready))
        return state;
    int lock = open(path_folder(state), O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    /* They may name the kit's wrappers, which the links would then stand for. */
    unsetenv("CC");
    unsetenv("CXX");
    struct place place = {kit, root, state, {0}};
    bool ok = path_exists(ready) || (make_state(&place, compiler) && file_write_text(ready, ""));
    close(lock);
    return ok ? state : NULL;
}
