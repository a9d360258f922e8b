#include "engine/workspace/project.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/units.h"
#include "engine/record.h"
#include "engine/workspace/bazel.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>
#include <xxhash.h>

enum { LARGEST_SETTINGS = 4 << 20 };
/* A time of change shows even an edit that keeps size and date. But it also moves when a result
 * gets a hard link to the file, as those of larger projects do. */
enum { MOST_BYTES_WITHOUT_LINKS = 8 << 20 };

struct scan {
    struct project *project;
    bool is_project;         /* rather than another area */
    bool keeps_configured;   /* the command builds in a folder that it does not configure */
    struct stat streams[2];  /* temper's own output, which may be sent to a file in the project */
    struct strings *folders; /* to be listed */
    struct strings git;
    uint64_t changes; /* a hash of the times of change of the project's files */
};

bool project_ignores(const char *name)
{
    return text_matches(name, LIST("temper.conf", "*.log"));
}

bool path_is_source(const char *path)
{
    return text_matches(path, LIST("*.[chC]", "*.cc", "*.[chit]pp", "*.[ch]xx", "*.hh", "*.in[cl]",
                                   "*.def", "*.[yl]"));
}

static bool holds(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path_exists(path);
}

static bool is_configuration(const FTSENT *found)
{
    if (found->fts_info != FTS_D)
        return text_equal(found->fts_name, "CMakeCache.txt");
    return text_equal(found->fts_name, "CMakeFiles") || holds(found->fts_path, "meson-private") ||
           (holds(found->fts_path, "CMakeCache.txt") && !holds(found->fts_path, "CMakeLists.txt"));
}

static bool is_hidden(const struct scan *scan, const FTSENT *found)
{
    const struct stat *file = found->fts_statp;
    if (found->fts_level == FTS_ROOTLEVEL)
        return false;
    for (size_t i = 0; i < COUNT(scan->streams); i++)
        if (scan->streams[i].st_dev == file->st_dev && scan->streams[i].st_ino == file->st_ino)
            return true;
    if (found->fts_info == FTS_SL)
        return found->fts_level == 1 && text_starts(found->fts_name, "bazel-");
    if (found->fts_info == FTS_D && holds(found->fts_path, FOLDER_MARK))
        return true;
    return !scan->keeps_configured && is_configuration(found);
}

bool file_has_code(const char *path)
{
    char magic[8] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        read_up_to(fd, magic, sizeof magic, 0);
        close(fd);
    }
    return memcmp(magic, "\177ELF", 4) == 0 || memcmp(magic, "!<arch>\n", 8) == 0;
}

static bool is_built(const FTSENT *found)
{
    if (text_matches(found->fts_name, LIST("*.o", "*.lo", "*.gch", "*.pch")))
        return true;
    bool may_be = found->fts_statp->st_mode & S_IXUSR ||
                  text_matches(found->fts_name, LIST("*.a", "*.so*", "*.os"));
    return may_be && file_has_code(found->fts_path);
}

/* In a user namespace, an overlay cannot copy what belongs to another user or group. A folder that
 * is read-only must take outputs all the same. */
static bool needs_own_copy(const FTSENT *found)
{
    const struct stat *status = found->fts_statp;
    bool foreign = geteuid() != 0 && (status->st_uid != geteuid() || status->st_gid != getegid());
    if (found->fts_info == FTS_D)
        return (foreign || !(status->st_mode & S_IWUSR)) && access(found->fts_path, R_OK) == 0;
    return foreign && status->st_size < LARGEST_SETTINGS && access(found->fts_path, W_OK) == 0;
}

static const char *first_line(const char *path)
{
    const char *text = file_text(path);
    return text ? text_copy(text, strcspn(text, "\r\n")) : "";
}

static const char *resolve_from(const char *folder, const char *path)
{
    return path_real(path[0] == '/' ? path : path_join(folder, path));
}

/* Notes the data of a worktree or submodule whose file ".git" this is, and returns its own part. */
static const char *follow_git_file(struct scan *scan, const char *path)
{
    const char *given = text_after(first_line(path), "gitdir: ");
    const char *own = given ? resolve_from(path_folder(path), given) : NULL;
    if (!own)
        return NULL;
    const char *link = path_join(own, "commondir");
    const char *common = path_exists(link) ? resolve_from(own, first_line(link)) : NULL;
    strings_add(&scan->git, common ? common : own);
    return own;
}

static bool holds_project_path(const struct project *project, const FTSENT *found)
{
    if (found->fts_statp->st_size > LARGEST_SETTINGS ||
        !text_matches(found->fts_name, LIST("*[mM]akefile", "*.mk", "*.mak", "*.make", "*.ninja",
                                            "*.cmake", "CMakeCache.txt", "config.status", "*.la")))
        return false;
    struct buffer content = {0};
    file_read(found->fts_path, &content);
    const char *text = buffer_text(&content);
    bool named = path_find_in_text(text, text, project->root) != NULL;
    buffer_free(&content);
    return named;
}

static void judge_file(struct scan *scan, const FTSENT *found, struct entry *entry)
{
    struct project *project = scan->project;
    const char *git =
        text_equal(found->fts_name, ".git") ? follow_git_file(scan, found->fts_path) : NULL;
    if (git && !path_inside(git, project->root)) {
        entry->role = ENTRY_REPLACED;
        entry->text = text_format("gitdir: %s\n", git);
    } else if (is_git_object(entry)) {
        entry->role = ENTRY_SHARED;
    } else if (is_built(found)) {
        entry->role = ENTRY_OUTDATED;
    } else if (scan->is_project && holds_project_path(project, found)) {
        strings_add(&project->configured, entry->name);
    }
}

/* Whether a relative link leaves the tree on its way. */
static bool climbs_out(const struct entry *link)
{
    long depth = (long)strings_split(link->name, "/").count - 1;
    struct strings parts = strings_split(link->text, "/");
    for (size_t i = 0; i < parts.count && depth >= 0; i++)
        depth += text_equal(parts.at[i], "..") ? -1 : !text_equal(parts.at[i], ".");
    return depth < 0;
}

static void judge_link(struct scan *scan, const FTSENT *found, struct entry *entry)
{
    const struct project *project = scan->project;
    const char *real = path_real(found->fts_path), *given = entry->text;
    if (real && path_is_folder(real))
        strings_add(scan->folders, real);
    if (path_inside(given, project->root) && !path_inside(given, project->out))
        entry->text = path_join(project->tree, path_inside(given, project->root));
    else if (given[0] != '/' && climbs_out(entry))
        entry->text = real ? real : path_join(path_folder(found->fts_path), given);
    if (entry->text != given)
        entry->role = ENTRY_REPLACED;
}

static void add_to_fingerprint(struct scan *scan, const FTSENT *found)
{
    struct project *project = scan->project;
    /* Merely asking git for its status rewrites its index; other changes show in its logs. */
    if (project_ignores(found->fts_name) ||
        (strstr(found->fts_path, "/.git/") &&
         !text_matches(found->fts_path, LIST("*/.git/*HEAD", "*/.git/refs/*"))))
        return;
    struct stat file = *found->fts_statp;
    if (found->fts_info == FTS_SL)
        stat(found->fts_path, &file);
    int64_t facts[] = {file.st_mode, (int64_t)file.st_ino, file.st_size, file.st_mtim.tv_sec,
                       file.st_mtim.tv_nsec};
    if (scan->is_project && S_ISREG(file.st_mode))
        scan->changes += XXH3_64bits(&file.st_ctim, sizeof file.st_ctim);
    size_t used = S_ISREG(file.st_mode) ? COUNT(facts) : 2;
    project->fingerprint += XXH3_64bits_withSeed(found->fts_path, found->fts_pathlen,
                                                 XXH3_64bits(facts, used * sizeof *facts));
}

static void judge(void *context, const FTSENT *found, struct entry *entry)
{
    struct scan *scan = context;
    if (entry->role == ENTRY_HIDDEN || is_hidden(scan, found)) {
        entry->role = ENTRY_HIDDEN;
        return;
    }
    add_to_fingerprint(scan, found);
    if (found->fts_info == FTS_SL) {
        judge_link(scan, found, entry);
        return;
    }
    if (needs_own_copy(found))
        entry->role = ENTRY_OWNED;
    if (found->fts_info == FTS_F)
        judge_file(scan, found, entry);
    if (scan->is_project)
        scan->project->bytes += (uint64_t)found->fts_statp->st_blocks * 512;
}

size_t project_area_of(const struct project *project, const char *path)
{
    size_t best = project->areas.count;
    for (size_t i = 0; i < project->areas.count; i++) {
        const char *root = project->areas.at[i].listing.root;
        if (path_inside(path, root) && (best == project->areas.count ||
                                        path_inside(root, project->areas.at[best].listing.root)))
            best = i;
    }
    return best;
}

/* Folders that the user cannot change, or that all the machine shares, are only read. */
bool project_could_add(const struct project *project, const char *folder)
{
    if (project_area_of(project, folder) < project->areas.count ||
        path_inside(folder, project->out))
        return false;
    if (text_matches(folder,
                     LIST("/", "/tmp", "/var/tmp", "/usr", "/usr/bin", "/usr/lib*", "/usr/include*",
                          "/usr/share*", "/etc*", "/run*", "/dev*", "/proc*", "/sys*")))
        return false;
    return access(folder, R_OK | W_OK) == 0;
}

static bool is_around(const struct project *project, const char *folder)
{
    return path_inside(project->root, folder) || path_inside(project->out, folder);
}

static void add_unlisted(struct project *project, enum area_kind kind, const char *folder)
{
    if (folder && project_could_add(project, folder))
        vec_push(&project->areas, (struct area){kind, {.root = folder}});
}

/* git looks for its data in the folders above, and then takes all below as its own. */
static void add_git_areas(struct scan *scan)
{
    struct project *project = scan->project;
    const char *top = project->root;
    while (!holds(top, ".git") && !text_equal(top, "/"))
        top = path_folder(top);
    project->git = holds(top, ".git") ? path_real(path_join(top, ".git")) : NULL;
    if (project->git && path_is_file(project->git))
        project->git =
            follow_git_file(scan, project->git) ? scan->git.at[scan->git.count - 1] : NULL;
    strings_extend(&scan->git, LIST(project->git));
    project->in_checkout = project->git && top != project->root;
    add_unlisted(project, AREA_OTHER, top);
    for (size_t i = 0; i < scan->git.count; i++)
        add_unlisted(project, AREA_OTHER, scan->git.at[i]);
}

static void add_bazel_areas(struct project *project)
{
    if (!bazel_builds(project->root, project->build))
        return;
    struct strings roots = bazel_output_roots();
    for (size_t i = 0; i < roots.count; i++)
        add_unlisted(project, AREA_CACHE, roots.at[i]);
}

static bool add_listed(struct scan *scan, const char *folder)
{
    struct area area = {AREA_FILES, {.root = folder}};
    bool ok = listing_read(&area.listing, judge, scan);
    vec_push(&scan->project->areas, area);
    return ok;
}

static bool builds_without_configuring(const char *command)
{
    return text_matches(command,
                        LIST("*cmake --build*", "*ninja*", "*meson compile*", "*make -C*")) &&
           !text_matches(command, LIST("*cmake *-[BSDG]*", "*cmake .*", "*cmake --preset*",
                                       "*meson setup*", "*meson build*", "*configure*"));
}

bool project_scan(struct project *project)
{
    project_free(project);
    struct strings folders = command_folders(project->build);
    strings_extend(&folders, project->build_folders.at);
    struct scan scan = {project, true, builds_without_configuring(project->build),
                        .folders = &folders};
    fstat(STDOUT_FILENO, &scan.streams[0]);
    fstat(STDERR_FILENO, &scan.streams[1]);
    bool ok = add_listed(&scan, project->root);
    scan.is_project = false;
    if (project->bytes <= MOST_BYTES_WITHOUT_LINKS)
        project->fingerprint += scan.changes;
    for (size_t i = 0; ok && i < folders.count; i++) {
        const char *real = path_is_folder(folders.at[i]) ? path_real(folders.at[i]) : NULL;
        if (real && project_could_add(project, real) && !is_around(project, real))
            ok = add_listed(&scan, real);
    }
    for (size_t i = 0; i < project->build_folders.count; i++)
        if (is_around(project, project->build_folders.at[i]))
            add_unlisted(project, AREA_OTHER, project->build_folders.at[i]);
    add_bazel_areas(project);
    add_git_areas(&scan);
    return ok;
}

const char *project_edited_source(const struct project *project)
{
    const struct listing *listing = &project->areas.at[0].listing;
    for (size_t i = 0; i < listing->entries.count; i++) {
        const struct entry *entry = &listing->entries.at[i];
        if (!S_ISREG(entry->mode) || entry->role == ENTRY_HIDDEN || !path_is_source(entry->name))
            continue;
        const char *path = path_join(listing->root, entry->name + 1);
        struct stat now;
        if (stat(path, &now) != 0 || time_is_before(entry->modified, now.st_mtim))
            return path;
    }
    return NULL;
}

void project_free(struct project *project)
{
    for (size_t i = 0; i < project->areas.count; i++)
        listing_free(&project->areas.at[i].listing);
    vec_free(&project->areas);
    project->fingerprint = project->bytes = 0;
    project->configured = (struct strings){0};
}

struct strings command_folders(const char *command)
{
    struct strings folders = {0}, parts = strings_split(command, ";&|<>()\n");
    for (size_t i = 0; i < parts.count; i++) {
        wordexp_t words;
        /* $PWD will be the build's own tree. */
        if (strstr(parts.at[i], "PWD") || wordexp(parts.at[i], &words, WRDE_NOCMD) != 0)
            continue;
        for (size_t k = 0; k < words.we_wordc; k++) {
            const char *word = words.we_wordv[k], *folder = word + 2;
            if (text_matches(word, LIST("cd", "-[BC]", "--build")))
                folder = words.we_wordv[k + 1];
            else if (!text_matches(word, LIST("-[BC]/*", "O=/*")))
                continue;
            if (folder && folder[0] == '/')
                strings_add(&folders, text_format("%s", folder));
        }
        wordfree(&words);
    }
    return folders;
}
