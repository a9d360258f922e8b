#include "toolchain/stage.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "toolchain/files/fields.h"

#include <stddef.h>
#include <string.h>

static const char FORMAT[] = "temper-stage 1", MODES[] = "modes";

#define MEMBER(name) {#name, offsetof(struct stage, name)}

static const struct member {
    const char *name;
    size_t offset;
} texts[] =
    {
        MEMBER(compiler.name), MEMBER(compiler.version), MEMBER(compiler.cc), MEMBER(compiler.cxx),
        MEMBER(root),          MEMBER(parsed),           MEMBER(lto_cache),   MEMBER(lld),
        MEMBER(distcc_hosts),  MEMBER(repository),       MEMBER(shelf),
},
  lists[] = {
      MEMBER(defaults),     MEMBER(compile),     MEMBER(link),
      MEMBER(link_dynamic), MEMBER(link_static), MEMBER(link_library),
      MEMBER(linker),       MEMBER(dropped),     MEMBER(tools),
      MEMBER(census),       MEMBER(hooks),       MEMBER(llvm),
      MEMBER(plugin),       MEMBER(runtime),     MEMBER(dropped_from_links),
};

static void *member_of(const struct stage *stage, const struct member *member)
{
    return (char *)stage + member->offset;
}

bool stage_save(const struct stage *stage, const char *folder)
{
    struct buffer records = {0};
    fields_add(&records, FORMAT, NULL);
    fields_add(&records, MODES,
               LIST(text_format("%d", stage->lto), text_format("%d", stage->slim),
                    text_format("%d", stage->binding), stage->only_cxx_parsed ? "c++" : NULL));
    for (size_t i = 0; i < COUNT(texts); i++)
        fields_add(&records, texts[i].name, LIST(*(const char **)member_of(stage, &texts[i])));
    for (size_t i = 0; i < COUNT(lists); i++)
        fields_add(&records, lists[i].name, ((struct strings *)member_of(stage, &lists[i]))->at);
    bool ok = file_write(path_join(folder, "stage"), records.bytes, records.size, OUTPUT_CACHED);
    buffer_free(&records);
    return ok;
}

bool stage_load(const char *folder, struct stage *stage)
{
    const char *path = path_join(folder, "stage");
    struct buffer records = {0};
    struct strings record;
    size_t offset = 0;
    *stage = (struct stage){0};
    if (!file_read(path, &records))
        return false;
    bool known = fields_next(&records, &offset, &record) && text_equal(record.at[0], FORMAT);
    while (known && fields_next(&records, &offset, &record)) {
        if (text_equal(record.at[0], MODES) && record.count >= 4) {
            stage->lto = strtoul(record.at[1], NULL, 10) % (LTO_FULL + 1);
            stage->slim = strtoul(record.at[2], NULL, 10);
            stage->binding = strtoul(record.at[3], NULL, 10);
            stage->only_cxx_parsed = record.count > 4;
        }
        for (size_t i = 0; i < COUNT(texts); i++)
            if (text_equal(record.at[0], texts[i].name))
                *(const char **)member_of(stage, &texts[i]) = record.at[1];
        for (size_t i = 0; i < COUNT(lists); i++)
            if (text_equal(record.at[0], lists[i].name))
                strings_extend(member_of(stage, &lists[i]), record.at + 1);
    }
    struct compiler *compiler = &stage->compiler;
    if (!known || !compiler->name || !compiler->version || !compiler->cc || !stage->root)
        return fail("cannot read '%s': it is not in the format '%s'", path, FORMAT);
    compiler->kind = text_starts(compiler->name, "clang") ? COMPILER_CLANG : COMPILER_GCC;
    compiler->major = (int)strtol(compiler->version, NULL, 10);
    return true;
}

bool stage_is_as_typed(const struct stage *stage)
{
    return stage->parsed && !stage->defaults.count && !stage->compile.count && !stage->link.count;
}
