#include "base/io/path.h"

#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_join(const char *folder, const char *name)
{
    return text_format("%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? text_copy(path, slash == path ? 1 : (size_t)(slash - path)) : text_copy(".", 1);
}

const char *path_absolute(const char *path)
{
    char current[PATH_MAX];
    return path[0] == '/' || !getcwd(current, sizeof current) ? path : path_join(current, path);
}

const char *path_real(const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        return text_copy(real, strlen(real));
    fail("cannot find '%s': %m", path);
    return NULL;
}

const char *path_inside(const char *path, const char *folder)
{
    const char *rest = text_after(path, folder);
    if (!rest || !*rest || text_ends(folder, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

static bool continues_name(char c)
{
    return isalnum((unsigned char)c) || (c & 0x80) || (c && strchr("._-+~", c));
}

static bool starts_path(const char *text, const char *at)
{
    bool after_variable = at - text > 1 && at[-1] == '@' && continues_name(at[-2]);
    if (after_variable || (at > text && strchr(")}*", at[-1])))
        return false;
    const char *word = at;
    while (word > text && (continues_name(word[-1]) || word[-1] == '/'))
        word--;
    size_t length = (size_t)(at - word);
    if (strspn(word, "/") >= length)
        return true;
    return text_matches(text_copy(word, length),
                        LIST("-[A-Z]", "-o", "-isystem", "-iquote", "-idirafter", "-include"));
}

const char *path_find_in_text(const char *text, const char *from, const char *folder)
{
    for (const char *at = from; (at = strstr(at, folder)); at++)
        if (!continues_name(at[strlen(folder)]) && starts_path(text, at))
            return at;
    return NULL;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_this(const char *path, const struct stat *file)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

bool path_same_file(const char *a, const char *b)
{
    struct stat file;
    return stat(a, &file) == 0 && S_ISREG(file.st_mode) && path_is_this(b, &file);
}

static bool is_other_program(const char *path)
{
    struct stat program;
    return stat(path, &program) == 0 && S_ISREG(program.st_mode) && access(path, X_OK) == 0 &&
           !path_is_this("/proc/self/exe", &program) &&
           !path_is_this(path_resource(LAUNCHER_PROGRAM), &program);
}

const char *path_find_program(const char *name)
{
    if (strchr(name, '/'))
        return is_other_program(name) ? name : NULL;
    const char *search = getenv("PATH");
    struct strings folders = strings_split(search ? search : "/usr/bin:/bin", ":");
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_join(folders.at[i], name);
        if (is_other_program(path))
            return path;
    }
    return NULL;
}

const char *path_self(void)
{
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    return text_copy(path, length > 0 ? (size_t)length : 0);
}

const char *path_resource(const char *name)
{
    return path_join(path_folder(path_self()), name);
}
