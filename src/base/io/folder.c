#include "base/io/folder.h"

#include "base/io/file.h"
#include "base/io/path.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool folder_make(const char *path)
{
    if (path_is_folder(path))
        return true;
    const char *parent = path_folder(path);
    if (!path_exists(parent) && !text_equal(parent, path) && !folder_make(parent))
        return false;
    return mkdir(path, 0777) == 0 || (errno == EEXIST && path_is_folder(path)) ||
           fail("cannot create folder '%s': %m", path);
}

const char *folder_make_temporary(void)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    const char *path = mkdtemp(path_join(parent, "temper-XXXXXX"));
    if (!path)
        fail("cannot create a folder in '%s': %m", parent);
    return path ? path_real(path) : NULL;
}

bool folder_remove(const char *path)
{
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool ok = walk || fail("cannot remove '%s': %m", path);
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D) {
            if ((entry->fts_statp->st_mode & S_IRWXU) != S_IRWXU)
                chmod(entry->fts_path, S_IRWXU);
        } else if ((entry->fts_info == FTS_DP ? rmdir : unlink)(entry->fts_path) != 0) {
            ok = errno == ENOENT || fail("cannot remove '%s': %m", entry->fts_path);
        }
    }
    if (walk)
        fts_close(walk);
    return ok;
}

bool folder_renew(const char *path)
{
    return folder_remove(path) && folder_make(path);
}

const char *folder_next(DIR *listing)
{
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            return entry->d_name;
    return NULL;
}

struct strings folder_names(const char *path)
{
    struct strings names = {0};
    DIR *folder = opendir(path);
    for (const char *name; (name = folder_next(folder));)
        strings_add(&names, text_format("%s", name));
    if (folder)
        closedir(folder);
    strings_sort(&names);
    return names;
}

bool folder_move(const char *from, const char *to)
{
    return rename(from, to) == 0 || (errno == ENOENT && !path_exists(from)) ||
           fail("cannot move '%s' to '%s': %m", from, to);
}

static bool holds_only(const char *path, const char *kept)
{
    DIR *folder = opendir(path);
    bool ok = folder || fail("cannot list '%s': %m", path);
    for (const char *name; ok && (name = folder_next(folder));)
        ok = (kept && text_equal(name, kept)) ||
             fail("will not use '%s': it holds '%s', and temper did not make it", path, name);
    if (folder)
        closedir(folder);
    return ok;
}

int folder_claim(const char *path, const char *kept)
{
    const char *mark = path_join(path, FOLDER_MARK), *ignored = path_join(path, ".gitignore");
    if (!folder_make(path) || (!path_exists(mark) && !holds_only(path, kept)))
        return -1;
    int lock = file_lock(mark);
    const char *patterns = kept ? text_format("/*\n!/%s\n", kept) : "*\n";
    if (lock >= 0 && !path_exists(ignored) && !file_write_text(ignored, patterns)) {
        close(lock);
        return -1;
    }
    return lock;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool list_files(const char *path, bool only_readable, struct strings *files)
{
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         by_name);
    bool ok = walk || fail("cannot list '%s': %m", path);
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        struct stat target;
        if (only_readable && entry->fts_errno == EACCES && entry->fts_level != FTS_ROOTLEVEL)
            continue;
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)
            ok = fail("cannot list '%s': %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F ||
                 (entry->fts_info == FTS_SL && stat(entry->fts_path, &target) == 0 &&
                  S_ISREG(target.st_mode)))
            strings_add(files, text_copy(entry->fts_path, entry->fts_pathlen));
    }
    if (walk)
        fts_close(walk);
    return ok;
}

bool folder_files(const char *path, struct strings *files)
{
    return list_files(path, false, files);
}

bool folder_readable_files(const char *path, struct strings *files)
{
    return list_files(path, true, files);
}
