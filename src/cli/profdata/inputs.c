#include "cli/profdata/inputs.h"

#include "base/io/folder.h"
#include "base/io/lines.h"
#include "base/io/path.h"
#include "base/units.h"

#include <string.h>
#include <sys/stat.h>

static bool add_path(struct merge_inputs *inputs, const char *path, uint64_t weight)
{
    struct stat status = {0};
    if (!text_equal(path, "-") && stat(path, &status) != 0)
        return fail("cannot read '%s': %m", path);
    if (!S_ISDIR(status.st_mode)) {
        vec_push(&inputs->files, (struct merge_input){path, weight});
        return true;
    }
    struct strings files = {0};
    if (!folder_files(path, &files))
        return false;
    struct stat output = {0};
    bool replaces = !text_equal(inputs->output, "-") && stat(inputs->output, &output) == 0;
    for (size_t i = 0; i < files.count; i++)
        if (replaces && path_is_this(files.at[i], &output))
            inputs->passed_over = files.at[i];
        else
            vec_push(&inputs->files, (struct merge_input){files.at[i], weight});
    return true;
}

static bool add_weighted_path(struct merge_inputs *inputs, const char *text)
{
    const char *comma = strchr(text, ',');
    uint64_t weight;
    if (!comma || !parse_count(text_copy(text, (size_t)(comma - text)), &weight) || !weight)
        return fail("input weight must be a positive integer, as in '2,FILE': found '%s'", text);
    /* A shell leaves a tilde alone after a comma. */
    const char *path = comma + 1, *in_home = text_after(path, "~/"), *home = getenv("HOME");
    return add_path(inputs, in_home && home ? path_join(home, in_home) : path, weight);
}

static bool add_line(void *inputs, const char *line, size_t length)
{
    const char *text = text_copy(line, length), *comma = strchr(text, ',');
    /* What does not start with a weight may still be a path with a comma in it. */
    bool weighted = comma && (text + strspn(text, "0123456789") == comma || !path_exists(text));
    return weighted ? add_weighted_path(inputs, text) : add_path(inputs, text, 1);
}

bool gather_inputs(const struct args *args, struct merge_inputs *inputs)
{
    for (size_t i = 0; i < args->operands.count; i++)
        if (!add_path(inputs, args->operands.at[i], 1))
            return false;
    struct strings weighted = args_values(args, "weighted-input");
    for (size_t i = 0; i < weighted.count; i++)
        if (!add_weighted_path(inputs, weighted.at[i]))
            return false;
    const char *list = args_value(args, "input-files");
    return !list || !*list || lines_each(list, add_line, inputs);
}
