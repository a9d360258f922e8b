#include "toolchain/intercept/handover.h"

#include "base/io/file.h"
#include "base/io/path.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

static bool replace_keeping_time(const char *path, const struct buffer *content)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return fail("cannot read '%s': %m", path);
    return file_write(path, content->bytes, content->size, OUTPUT_CACHED) &&
           (utimensat(AT_FDCWD, path, (struct timespec[]){old.st_atim, old.st_mtim}, 0) == 0 ||
            fail("cannot write '%s': %m", path));
}

/* libtool links a library again when it installs it, with whichever compiler is on PATH then. */
static bool route_relink(const char *folder, const char *path)
{
    static const char key[] = "\nrelink_command=\"(";
    struct buffer old = {0}, new = {0};
    bool ok = file_read(path, &old);
    const char *command = ok ? strstr(buffer_text(&old), key) : NULL;
    if (command && !text_starts(command += strlen(key), "PATH=")) {
        buffer_printf(&new, "%.*sPATH=%s:\\$PATH; export PATH; %s", (int)(command - old.bytes),
                      old.bytes, folder, command);
        ok = replace_keeping_time(path, &new);
    }
    buffer_free(&old);
    buffer_free(&new);
    return ok;
}

bool handover(const char *folder, const struct journal *journal)
{
    /* libtool does not work in a folder whose name needs quotes. */
    if (!text_equal(text_shell_word(folder), folder))
        return true;
    bool ok = true;
    for (size_t i = 0; ok && i < journal->links.count; i++) {
        const char *libs = path_folder(journal->links.at[i].output);
        glob_t found;
        if (!text_equal(path_name(libs), ".libs") ||
            glob(path_join(path_folder(libs), "*.la"), 0, NULL, &found) != 0)
            continue;
        for (size_t j = 0; ok && j < found.gl_pathc; j++)
            ok = route_relink(folder, found.gl_pathv[j]);
        globfree(&found);
    }
    return ok;
}
