#include "distro/backend/merge_package.h"

#include "base/io/path.h"
#include "distro/package/subpackage.h"

#include <inttypes.h>
#include <time.h>

#define SUMMARY "Merged LLVM profile for building the toolchain"
#define DESCRIPTION "The weighted sum of the profiles from the training packages' builds."

const char *merge_input_path(const char *folder, const char *label)
{
    return text_format("%s/%s/%s.llvm.profdata", folder, label, label);
}

/* A script that merges the profiles below $inputs into the folder $target. */
static const char *merge_script(const struct package_training *training, bool with_earlier)
{
    struct buffer script = {0};
    buffer_add_text(&script, "mkdir -p \"$target\"\n"
                             "temper merge --output \"$target/" MERGED_PROFILE "\"");
    if (with_earlier)
        buffer_printf(&script, " \\\n    \"%s\"", merge_input_path("$inputs", EARLIER_LABEL));
    for (const struct training_package *package = training->packages;
         package < training->packages + training->count; package++)
        if (package->profile)
            buffer_printf(&script, " \\\n    --weighted-input=\"%" PRIu64 ",%s\"",
                          package->source->weight,
                          merge_input_path("$inputs", package->source->label));
    return buffer_finish(&script);
}

static const char *requirements(const struct package_training *training, const char *separator)
{
    struct strings names = {0};
    strings_add(&names, "temper");
    for (size_t i = 0; i < training->count; i++)
        if (training->packages[i].profile)
            strings_add(&names,
                        text_format("%s-" PROFILE_PACKAGE, training->packages[i].source->name));
    return strings_join(&names, separator);
}

/* The version is the time, so that a later run's package displaces an earlier one's. */
static const char *version_now(void)
{
    char text[32];
    time_t now = time(NULL);
    return text_copy(text, strftime(text, sizeof text, "%Y%m%d.%H%M%S", gmtime(&now)));
}

static bool write_spec(const struct job *job, const struct package_training *training,
                       const char *script, struct source *source)
{
    source->kind = SOURCE_SPEC;
    source->path = path_join(job->folder, "source/" PROFILE_PACKAGE ".spec");
    source->spec = text_format("%%global __llvm_pgo_subpackage %%{nil}\n"
                               "%%global debug_package %%{nil}\n\n"
                               "Name: " PROFILE_PACKAGE "\nVersion: %s\nRelease: 1%%{?dist}\n"
                               "Summary: " SUMMARY "\nLicense: Apache-2.0 WITH LLVM-exception\n"
                               "BuildRequires: %s\n\n"
                               "%%description\n" DESCRIPTION "\n\n"
                               "%%install\n"
                               "inputs=${LLVM_PGO_INPUTS:-%%{_libdir}/" PROFILE_PACKAGE "}\n"
                               "target=%%{buildroot}%%{_libdir}/" PROFILE_PACKAGE "\n%s\n\n"
                               "%%files\n%%{_libdir}/" PROFILE_PACKAGE "\n",
                               version_now(), requirements(training, "\nBuildRequires: "), script);
    return job_write(job, source->path, source->spec);
}

static bool write_debian(const struct job *job, const struct package_training *training,
                         const char *script, struct source *source)
{
    static const char maintainer[] = "temper <root@localhost>";
    static const char rules[] = "#!/usr/bin/make -f\n"
                                "build build-arch build-indep binary-indep clean:\n"
                                "binary binary-arch:\n"
                                "\tsh -e debian/merge\n"
                                "\tinstall -d -m 755 debian/tmp/DEBIAN\n"
                                "\tdpkg-gencontrol\n"
                                "\tdpkg-deb --root-owner-group -b debian/tmp ..\n";
    char date[64];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%a, %d %b %Y %T +0000", gmtime(&now));
    source->kind = SOURCE_TREE;
    source->path = path_join(job->folder, "source");
    const char *files[][2] = {
        {"control", text_format("Source: " PROFILE_PACKAGE "\nSection: devel\nPriority: optional\n"
                                "Maintainer: %s\nRules-Requires-Root: no\nBuild-Depends: %s\n\n"
                                "Package: " PROFILE_PACKAGE "\nArchitecture: any\n"
                                "Description: " SUMMARY "\n " DESCRIPTION "\n",
                                maintainer, requirements(training, ",\n "))},
        {"changelog", text_format(PROFILE_PACKAGE " (%s) unstable; urgency=low\n\n"
                                                  "  * Merge the profiles.\n\n -- %s  %s\n",
                                  version_now(), maintainer, date)},
        {"merge", text_format("umask 022\nfolder=/usr/lib/$DEB_HOST_MULTIARCH/" PROFILE_PACKAGE "\n"
                              "inputs=${LLVM_PGO_INPUTS:-$folder}\ntarget=debian/tmp$folder\n%s\n",
                              script)},
        {"rules", rules},
    };
    for (size_t i = 0; i < COUNT(files); i++)
        if (!job_write(job, text_format("%s/debian/%s", source->path, files[i][0]), files[i][1]))
            return false;
    return job_run(job, LIST("chmod", "+x", "debian/rules"), source->path, NULL);
}

bool merge_package_write(const struct job *job, const struct package_training *training,
                         bool with_earlier, bool rpm, struct source *source)
{
    *source = (struct source){.name = PROFILE_PACKAGE, .label = PROFILE_PACKAGE, .digest = ""};
    return (rpm ? write_spec : write_debian)(job, training, merge_script(training, with_earlier),
                                             source);
}
