/* Builds one source package on this machine, with rpmbuild or dpkg-buildpackage, inside the
 * output folder. Build dependencies are not checked: some exist only in the output folder. */
#pragma once

#include "distro/package/job.h"
#include "distro/package/source.h"

struct package_build {
    const struct source *source;
    const char *folder; /* where the command starts; the build itself is in its subfolder "tree" */

    /* All optional. */
    const char *const *wrapper; /* the start of the command, to which the build tool's is added */
    const char *const *env;
    const char *conditional;   /* to switch on */
    const char *profile;       /* the merged one, for a package that has the conditionals */
    const char *root;          /* what "{root}" stands for in the source's options */
    bool with_clang;           /* make the distribution's flags and checks suit clang */
    bool with_profile_package; /* go through `temper distro` */
    bool unstripped;
    bool keep_tree;
    bool resumable; /* go on in the tree that an interrupted build of this job has left */
    const struct periodic_task *task;

    /* BOLT's result differs from the build that trained it only in its links. So that build hands
     * its tree on, and the last one goes on in it. `instrumented_text` is for that one: only a file
     * which BOLT has instrumented holds it, and if a package does, the build starts afresh. */
    bool hands_tree_on;
    const char *instrumented_text;
};

/* The folder for building `source`. It is the same in every phase, since the names of static
 * functions in a profile may hold the path. */
const char *build_folder(const struct distro_options *options, const char *role,
                         const struct source *source);
/* Where the toolchain's phases keep parsed sources until the run has ended. */
const char *parsed_folder(const struct distro_options *options);

/* Leaves the packages in the job's folder. */
bool build_package(const struct job *job, const struct package_build *build);
/* Appends the binary packages in the job's folder, but for debug information. */
bool built_packages(const struct job *job, const struct source *source, struct strings *packages);

/* Makes a source rpm with `spec` in place of the source's own, in the job's folder. NULL on
 * failure. */
const char *build_source_rpm(const struct job *job, const struct source *source, const char *spec);
