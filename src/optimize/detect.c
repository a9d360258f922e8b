#include "optimize/detect.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/lines.h"
#include "base/io/path.h"
#include "base/text.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

#define JOBS "-j\"$(nproc)\""

enum { DEEPEST_INHERITANCE = 16 };

/* Some projects keep sources in a folder named "build". */
static const char *build_folder(void)
{
    DIR *folder = opendir("build");
    bool taken = folder ? folder_next(folder) && !path_exists("build/CMakeCache.txt") &&
                              !path_exists("build/meson-private")
                        : path_exists("build");
    if (folder)
        closedir(folder);
    return taken ? "build-release" : "build";
}

static void add_presets(const char *path, json_t *presets)
{
    struct buffer content = {0};
    struct lines text; /* for its handling of byte-order marks */
    if (file_read(path, &content) && lines_open(&text, buffer_text(&content), content.size))
        json_array_extend(presets,
                          json_object_get(json_loadb(text.next, text.end - text.next, 0, NULL),
                                          "configurePresets"));
    buffer_free(&content);
}

static const char *text_member(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_string_value(json_is_object(value) ? json_object_get(value, "value") : value);
}

static const json_t *preset_named(const json_t *presets, const char *name)
{
    for (size_t i = 0; name && i < json_array_size(presets); i++) {
        const char *own = text_member(json_array_get(presets, i), "name");
        if (own && text_equal(own, name))
            return json_array_get(presets, i);
    }
    return NULL;
}

/* A preset's field or cache variable, which it may inherit. */
static const char *setting_of(const json_t *presets, const json_t *preset, const char *key,
                              int depth)
{
    const char *value = text_member(preset, key);
    if (!value)
        value = text_member(json_object_get(preset, "cacheVariables"), key);
    const json_t *parents = json_object_get(preset, "inherits");
    size_t count = json_is_string(parents) ? 1 : json_array_size(parents);
    for (size_t i = 0; !value && i < count && depth < DEEPEST_INHERITANCE; i++) {
        const json_t *parent = json_is_string(parents) ? parents : json_array_get(parents, i);
        value =
            setting_of(presets, preset_named(presets, json_string_value(parent)), key, depth + 1);
    }
    return value;
}

/* 0 for a preset that is not for a release on this system. */
static int fitness(const json_t *presets, const json_t *preset)
{
    const char *name = text_member(preset, "name");
    const char *type = setting_of(presets, preset, "CMAKE_BUILD_TYPE", 0);
    const char *generator = setting_of(presets, preset, "generator", 0);
    if (!name || json_is_true(json_object_get(preset, "hidden")) ||
        text_matches(name, LIST("*[wW]indows*", "*msvc*", "*mingw*", "*[mM]ac*", "*android*",
                                "*[atum]san*", "*coverage*")) ||
        (generator && text_matches(generator, LIST("Visual Studio*", "Xcode"))))
        return 0;
    if (!type)
        return text_matches(name, LIST("*[rR]elease*"));
    return text_equal(type, "Release") ? 3 : text_equal(type, "RelWithDebInfo") ? 2 : 0;
}

static const char *preset_command(void)
{
    json_t *presets = json_array();
    add_presets("CMakeUserPresets.json", presets);
    add_presets("CMakePresets.json", presets);
    const json_t *best = NULL;
    for (size_t i = 0; i < json_array_size(presets); i++)
        if (fitness(presets, json_array_get(presets, i)) > fitness(presets, best))
            best = json_array_get(presets, i);
    if (!best)
        return NULL;
    const char *name = text_member(best, "name");
    const char *folder = setting_of(presets, best, "binaryDir", 0);
    const char *const macros[][2] = {
        {"${sourceDir}/", ""},          {"${sourceDir}", "."},
        {"${sourceParentDir}", ".."},   {"${sourceDirName}", path_name(path_real("."))},
        {"${hostSystemName}", "Linux"}, {"${presetName}", name}};
    for (size_t i = 0; folder && i < COUNT(macros); i++)
        folder = text_replace(folder, macros[i][0], macros[i][1]);
    bool known = folder && !strchr(folder, '$');
    folder = text_shell_word(known ? folder : build_folder());
    return text_format("cmake --preset %s%s%s && cmake --build %s --config Release " JOBS,
                       text_shell_word(name), known ? "" : " -B ", known ? "" : folder, folder);
}

static const char *cmake_command(void)
{
    const char *preset = preset_command(), *folder = build_folder();
    return preset ? preset
                  : text_format("cmake -B %s -DCMAKE_BUILD_TYPE=Release && cmake --build %s " JOBS,
                                folder, folder);
}

static const char *autotools_command(void)
{
    if (path_exists("config.status")) /* Configuring again would lose the user's options. */
        return "make " JOBS;
    if (!path_exists("configure"))
        return "autoreconf -fi && ./configure && make " JOBS;
    return access("configure", X_OK) == 0 ? "./configure && make " JOBS
                                          : "sh ./configure && make " JOBS;
}

struct detected detect_build(void)
{
    bool configured = path_exists("config.status");
    if (path_exists("CMakeLists.txt") && !configured)
        return (struct detected){"CMake", cmake_command()};
    if (path_exists("meson.build") && !configured)
        return (struct detected){
            "Meson", text_format("meson setup %s --buildtype=release && meson compile -C %s",
                                 build_folder(), build_folder())};
    if (configured || path_is_file("configure") || path_exists("configure.ac"))
        return (struct detected){"autotools", autotools_command()};
    if (path_exists("Makefile") || path_exists("makefile") || path_exists("GNUmakefile"))
        return (struct detected){"make", "make " JOBS};
    fail("cannot tell how to build this folder: it has no CMakeLists.txt, meson.build, configure "
         "or Makefile");
    fail_hint("run temper in the project's root, or give the command with --build");
    return (struct detected){0};
}
