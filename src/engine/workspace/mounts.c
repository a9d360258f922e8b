#include "engine/workspace/mounts.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool write_setting(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool ok = fd >= 0 && write_all(fd, text, strlen(text));
    if (!ok)
        fail("this machine refuses user namespaces: %m");
    if (fd >= 0)
        close(fd);
    return ok;
}

static bool enter_user_namespace(void)
{
    const char *user = text_format("%u %u 1", geteuid(), geteuid());
    const char *group = text_format("%u %u 1", getegid(), getegid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
        return fail("this machine refuses mount namespaces: %m");
    return write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", user) && write_setting("/proc/self/gid_map", group);
}

static int open_own_view(void)
{
    int view = open("/proc/thread-self/ns/mnt", O_RDONLY | O_CLOEXEC);
    if (view < 0)
        fail("cannot open a mount namespace: %m");
    return view;
}

int mounts_begin(void)
{
    if (unshare(CLONE_NEWNS) != 0) {
        /* In a user namespace of its own, root could no longer become another user. */
        if (geteuid() == 0) {
            fail("this machine refuses mount namespaces: %m");
            return -1;
        }
        if (!enter_user_namespace())
            return -1;
    }
    if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0) {
        fail("this machine refuses private mounts: %m");
        return -1;
    }
    return open_own_view();
}

/* What a mount needs from outside the view, opened before other mounts hide it. By descriptor, a
 * path also needs no quoting in an overlay's options. */
struct held {
    int source, target, scratch;
};

static int hold(const char *path)
{
    return path ? open(path, O_PATH | O_CLOEXEC) : -1;
}

static const char *held_path(int fd)
{
    return text_format("/proc/self/fd/%d", fd);
}

static bool cover(const struct mount *wanted)
{
    int copy = open_tree(AT_FDCWD, wanted->source, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
    bool ok =
        copy >= 0 && move_mount(copy, "", AT_FDCWD, wanted->target, MOVE_MOUNT_F_EMPTY_PATH) == 0;
    if (copy >= 0)
        close(copy);
    return ok;
}

static bool attach(const struct mount *wanted, const struct held *held)
{
    if (wanted->kind == MOUNT_COVER)
        return cover(wanted);
    if (!folder_make(wanted->target))
        return false;
    if (wanted->kind != MOUNT_OVERLAY)
        return mount(wanted->kind == MOUNT_ALIAS ? wanted->source : held_path(held->source),
                     wanted->target, NULL, MS_BIND, NULL) == 0;
    /* Without "volatile", each overlay would flush the whole disk when it ends. */
    const char *options =
        text_format("userxattr,volatile,lowerdir=%s,upperdir=%s,workdir=%s",
                    held_path(held->target), held_path(held->source), held_path(held->scratch));
    if (mount("temper", wanted->target, "overlay", 0, options) != 0)
        return false;
    /* The kernel makes these without any rights, which would stop the user's "rm -r". */
    for (const char *const *name = LIST("work", "work/incompat", "work/incompat/volatile"); *name;
         name++)
        fchmodat(held->scratch, *name, S_IRWXU, 0);
    return true;
}

int mounts_make_view(const mount_list *mounts)
{
    if (unshare(CLONE_NEWNS) != 0) {
        fail("cannot make a mount namespace: %m");
        return -1;
    }
    struct held *held = xcalloc(mounts->count + 1, sizeof *held);
    bool ok = true;
    for (size_t i = 0; i < mounts->count; i++) {
        const struct mount *wanted = &mounts->at[i];
        ok = ok && (!wanted->scratch || folder_renew(wanted->scratch));
        held[i] = (struct held){hold(wanted->source), hold(wanted->target), hold(wanted->scratch)};
    }
    for (size_t i = 0; ok && i < mounts->count; i++)
        ok = attach(&mounts->at[i], &held[i]) ||
             fail("cannot mount %s on '%s': %m",
                  mounts->at[i].kind == MOUNT_OVERLAY ? "an overlay" : "a private folder",
                  mounts->at[i].target);
    for (size_t i = 0; i < mounts->count; i++) {
        close(held[i].source);
        close(held[i].target);
        close(held[i].scratch);
    }
    free(held);
    return ok ? open_own_view() : -1;
}

bool mounts_enter(int view, const char *folder)
{
    /* setns() refuses a thread that shares its current folder with others. */
    return (unshare(CLONE_FS) == 0 && setns(view, CLONE_NEWNS) == 0 && chdir(folder) == 0) ||
           fail("cannot enter a mount namespace at '%s': %m", folder);
}

static bool try_overlay(const char *folder, const char *scratch)
{
    struct mount overlay = {MOUNT_OVERLAY, path_join(scratch, "upper"), folder,
                            path_join(scratch, "work")};
    if (!folder_make(overlay.source))
        return false;
    /* An overlay would mount without them, and then fail to replace a folder. */
    if (setxattr(overlay.source, "user.temper", "", 0, 0) != 0)
        return fail("the output folder's file system has no extended attributes: %m");
    return mounts_begin() >= 0 && mounts_make_view(&(mount_list){&overlay, 1, 1}) >= 0;
}

/* In a child, since a process cannot leave a user namespace. */
bool mounts_probe(const char *folder, const char *scratch)
{
    int ends[2], status = 1;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail("cannot try a mount namespace: %m");
    pid_t child = fork();
    if (child == 0) {
        bool works = try_overlay(folder, scratch);
        write_all(ends[1], failure_text(), strlen(failure_text()));
        _exit(!works);
    }
    struct buffer why = {0};
    close(ends[1]);
    buffer_read(&why, ends[0]);
    close(ends[0]);
    if (child > 0)
        waitpid(child, &status, 0);
    const char *text = buffer_finish(&why);
    return folder_remove(scratch) &&
           (status == 0 || fail("%s", *text ? text : "this machine refuses mount namespaces"));
}
