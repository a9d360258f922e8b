/* How much of a profile still fits a build.
 *
 * With pseudo-probes, a function fits if its checksum is the same. Lines have no checksum, so its
 * calls stand in for one: a function fits as far as the callees that both sides know are still
 * called from the same lines.
 */
#include "base/io/folder.h"
#include "base/io/path.h"
#include "sample/infer/attribute.h"
#include "sample/step.h"
#include "sample/transform.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

/* Links are passed over: they repeat a library, or lead out of the project. */
static bool is_linked_elf(const char *path)
{
    Elf64_Ehdr header;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    bool complete = fd >= 0 && read(fd, &header, sizeof header) == sizeof header;
    if (fd >= 0)
        close(fd);
    return complete && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

/* Functions of one name may differ between files, so each checksum is kept as a line. */
static void add_checksum(void *context, const char *name, size_t length, uint64_t checksum)
{
    struct sample_profile *built = context;
    struct sample_function *function = sample_function(built, source_name(built, name, length));
    if (!list_find(&function->lines, checksum, NULL)) {
        list_append(&built->arena, &function->lines, (struct sample_entry){.place = checksum});
        function_settle(&built->arena, function);
    }
}

/* Adds a profile without counts, of all the code and its direct calls. */
static bool add_outline(struct program *program, bool for_gcc, struct sample_profile *built)
{
    for (size_t r = 0; r < program->routines.count; r++) {
        struct routine *routine = &program->routines.at[r];
        routine->ran = true;
        routine_decode(program, routine);
        for (size_t i = 0; i < routine->code.count; i++) {
            const struct instruction *call = &routine->code.at[i];
            struct routine *callee = call->target ? program_callee(program, call->target) : NULL;
            if (callee)
                vec_push(&routine->calls, (struct call){call->address, callee, 0});
        }
    }
    return attribute_to_lines(program, (struct attribution){.for_gcc = for_gcc}, built);
}

static void add_file(const char *path, bool probes, struct sample_profile *built)
{
    /* A file without the means to compare adds nothing, and its functions count as gone. */
    struct program program;
    if (program_open(&program, path) && probes)
        program_checksums(&program, add_checksum, built);
    else if (program.routines.count)
        add_outline(&program, !program_is_from_clang(&program), built);
    program_close(&program);
}

static double calls_in_place(const struct sample_function *old, const struct sample_function *new,
                             struct sample_profile *built)
{
    struct tally lines = {0}; /* {callee, line + 1}, and {callee, 0} */
    for (uint32_t i = 0; i < new->calls.count; i++) {
        const struct sample_entry *call = &new->calls.at[i];
        tally_add(&lines, (uintptr_t)call->name, 0, 1);
        tally_add(&lines, (uintptr_t)call->name, place_line(call->place) + 1, 1);
    }
    size_t known = 0, in_place = 0;
    for (uint32_t i = 0; i < old->calls.count; i++) {
        const struct sample_entry *call = &old->calls.at[i];
        uintptr_t callee = (uintptr_t)sample_name(built, call->name->text, call->name->length);
        if (call->count && tally_get(&lines, callee, 0)) {
            known++;
            in_place += tally_get(&lines, callee, place_line(call->place) + 1) > 0;
        }
    }
    tally_free(&lines);
    return known ? (double)in_place / known : 1;
}

static double matching_share(const struct sample_profile *profile, struct sample_profile *built)
{
    double total = 0, matching = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct sample_function *old = profile->functions.at[i];
        const struct sample_function *new = sample_find_twin(built, old->name);
        total += old->total;
        if (new && profile->traits.probes)
            matching += list_find(&new->lines, old->checksum, NULL) ? old->total : 0;
        else if (new)
            matching += old->total * calls_in_place(old, new, built);
    }
    return total ? matching / total : 0;
}

bool sample_match(const char *path, const char *root, double *share)
{
    struct sample_profile profile = {0}, built = {0};
    struct strings files = {0};
    bool ok = sample_read(path, &profile);
    if (path_is_folder(root))
        ok = ok && folder_readable_files(root, &files);
    else
        strings_add(&files, path_real(root) ? path_real(root) : root);
    for (size_t i = 0; ok && i < files.count; i++)
        if (is_linked_elf(files.at[i]))
            add_file(files.at[i], profile.traits.probes, &built);
    if (ok && !built.functions.count)
        ok = fail("no program under '%s' has %s to compare the profile with", root,
                  profile.traits.probes ? "pseudo-probes" : "line tables");
    if (ok) {
        sample_resolve_hashes(&profile, &built);
        sample_flatten(&profile);
        sample_flatten(&built);
        *share = matching_share(&profile, &built);
    }
    sample_free(&profile);
    sample_free(&built);
    return ok;
}
