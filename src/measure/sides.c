#include "measure/sides.h"

#include "base/io/path.h"

#include <string.h>
#include <unistd.h>

bool names_results(const char *word)
{
    if (path_exists(word))
        return text_ends(word, ".json") || (access(word, X_OK) != 0 && !path_find_program(word));
    return text_ends(word, ".json") && !strpbrk(word, " \t");
}

static bool split_file(const char *path, side_list *sides)
{
    struct results file = {0};
    if (!results_read(&file, path))
        return false;
    if (file.from_lit || file.is_suite || file.programs.count < 2)
        return fail("'%s' holds one side only; name the file to compare it with", path);
    for (size_t i = 0; i < file.programs.count; i++) {
        struct results side = {.name = file.programs.at[i].name, .interleaved = file.interleaved};
        *results_program(&side, side.name) = file.programs.at[i];
        vec_push(sides, side);
    }
    return true;
}

static bool read_side(const char *const *paths, size_t count, side_list *sides)
{
    if (count == 0)
        return fail("'vs' needs a file on each side");
    struct results side = {0};
    side.name = count == 1 ? paths[0] : text_format("%s and %zu more", paths[0], count - 1);
    for (size_t i = 0; i < count; i++)
        if (!results_read(&side, paths[i]))
            return false;
    side.interleaved = false; /* Each side had a timer of its own. */
    vec_push(sides, side);
    return true;
}

bool sides_read(const struct strings *paths, side_list *sides)
{
    if (paths->count == 1)
        return split_file(paths->at[0], sides);
    bool pooled = strings_has(paths, "vs");
    for (size_t start = 0; start < paths->count + pooled;) {
        size_t end = start + !pooled;
        while (pooled && end < paths->count && !text_equal(paths->at[end], "vs"))
            end++;
        if (!read_side(paths->at + start, end - start, sides))
            return false;
        start = end + pooled;
    }
    return true;
}
