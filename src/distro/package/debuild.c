/* dpkg-buildpackage calls temper back: for each target of debian/rules, to run it under the
 * collector, and before it writes the .buildinfo file, to add the profile's package to the upload.
 * Collecting around the whole of it would finish too late for that. */
#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "collect/collect.h"
#include "distro/package/subpackage.h"
#include "distro/package/tools.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATE_VARIABLE "TEMPER_DEBUILD_STATE"

/* The user's own rules file and hook are called through temper's. */
static void add_arguments(struct strings *command, const char *const *arguments)
{
    const char *rules = "debian/rules", *hook = "true";
    for (const char *value; *arguments; arguments++) {
        if ((value = text_after(*arguments, "--rules-file=")) ||
            (value = text_after(*arguments, "-R")))
            rules = value;
        else if ((value = text_after(*arguments, "--hook-buildinfo=")))
            hook = value;
        else
            strings_add(command, *arguments);
    }
    /* These options have no way to quote a space, and this name for temper has none. */
    const char *self = text_format("/proc/%d/exe distro", getpid());
    strings_add(command, text_format("--rules-file=%s rules %s", self, rules));
    strings_add(command, text_format("--hook-buildinfo=%s pack && (%s)", self, hook));
}

bool debuild_run(const char *const *arguments, int *status)
{
    struct strings command = {0};
    strings_add(&command, "dpkg-buildpackage");
    add_arguments(&command, *arguments ? arguments : LIST("-us", "-uc", "-b"));
    const char *tree = path_real(".");
    if (!tree)
        return false;
    if (!path_is_folder("debian")) {
        fail("there is no 'debian' folder in '%s'", tree);
        return fail_hint("run this in the root of an unpacked source package");
    }
    /* dpkg-buildpackage does this only when the rules file is one word. */
    if (path_exists("debian/rules") && access("debian/rules", X_OK) != 0)
        chmod("debian/rules", 0755);
    /* The state goes beside the results, since /tmp may be small and the tree gets cleaned. It is
     * named after the tree, so that the next build clears what a killed one has left. */
    const char *folder = path_join(path_folder(tree), text_format(".temper-%s", path_name(tree)));
    const char *state = path_join(folder, "state");
    if (!tool_folder_claim(folder))
        return false;
    bool ok = folder_renew(state) && tool_run(tool_guarded(command.at),
                                              LIST(text_format(STATE_VARIABLE "=%s", state),
                                                   "LLVM_PROFILE_FILE=/dev/null"),
                                              status);
    return folder_remove(state) && folder_remove(folder) && ok;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        fail("%s is not set: this is for 'temper distro debuild' to call", name);
    return value;
}

bool debuild_rules(const char *const *arguments, int *status)
{
    const char *state = variable(STATE_VARIABLE);
    if (!state)
        return false;
    struct collect_options options = {0};
    for (unsigned call = 1; !options.output || path_exists(options.output); call++)
        options.output = text_format("%s/profiles/%u.profdata", state, call);
    struct process process = {.argv = arguments};
    struct collect_result result;
    if (!collect_run(&process, &options, &result))
        return false;
    collect_warn(&result);
    *status = process.status;
    return true;
}

static bool built_for(const char *architecture)
{
    const char *files = file_text("debian/files");
    return files && strstr(files, text_format("_%s.deb ", architecture));
}

static const char *changelog_field(const char *name)
{
    return tool_answer(LIST("dpkg-parsechangelog", "-S", name));
}

/* Packs the files below `root` as `file`, beside the build's other packages. */
static bool add_to_upload(const char *root, const char *control, const char *file)
{
    struct process pack = {
        .argv = LIST("dpkg-deb", "--root-owner-group", "-b", root, path_join("..", file))};
    struct process list = {.argv = LIST("dpkg-distaddfile", file, "devel", "optional")};
    if (!folder_make(path_join(root, "DEBIAN")) ||
        !file_write_text(path_join(root, "DEBIAN/control"), control))
        return false;
    return process_run(&pack) && process_run(&list);
}

bool debuild_pack(void)
{
    const char *state, *architecture, *triple, *source, *version, *maintainer;
    if (!(state = variable(STATE_VARIABLE)) || !(architecture = variable("DEB_HOST_ARCH")) ||
        !(triple = variable("DEB_HOST_MULTIARCH")))
        return false;
    if (!built_for(architecture))
        return true;
    if (!(source = changelog_field("Source")) || !(version = changelog_field("Version")) ||
        !(maintainer = changelog_field("Maintainer")))
        return false;

    umask(022);
    const char *root = path_join(state, "package"), *epoch_end = strchr(version, ':');
    const char *file = text_format("%s-" PROFILE_PACKAGE "_%s_%s.deb", source,
                                   epoch_end ? epoch_end + 1 : version, architecture);
    const char *control =
        text_format("Package: %s-" PROFILE_PACKAGE "\nSource: %s\nVersion: %s\nArchitecture: %s\n"
                    "Maintainer: %s\nSection: devel\nPriority: optional\n"
                    "Description: LLVM profile from building %s\n"
                    " The profile of the instrumented toolchain that built this source package.\n",
                    source, source, version, architecture, maintainer, source);
    const char *profile =
        text_format("usr/lib/%s/" PROFILE_PACKAGE "/%s/%s.llvm.profdata", triple, source, source);
    bool placed;
    return subpackage_place(path_join(state, "profiles"), root, profile, &placed) &&
           add_to_upload(root, control, file);
}
