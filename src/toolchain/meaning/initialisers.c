#include "toolchain/meaning/initialisers.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "base/map.h"
#include "base/system/process.h"

#include <string.h>

static const char guard_ir[] = "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]\n"
                               "    [{i32, ptr, ptr} {i32 0, ptr @temper.guard, ptr null}]\n"
                               "define internal void @temper.guard() noprofile nounwind {\n"
                               "    call void asm sideeffect \"\", \"\"()\n"
                               "    ret void\n"
                               "}\n";

/* `sign` is the @ before a name. */
static const char *name_after(const char *sign, size_t *length)
{
    bool quoted = sign[1] == '"';
    const char *name = sign + 1 + quoted;
    *length = strcspn(name, quoted ? "\"\n" : " ,()]}\n");
    return name;
}

/* Maps the name of each function, variable and alias to the line that starts its definition. */
static struct map find_definitions(const char *ir)
{
    struct map definitions = {0};
    for (const char *line = ir; (line = strchr(line, '\n'));) {
        line++;
        const char *sign = *line == '@' || text_starts(line, "define ") ? strchr(line, '@') : NULL;
        if (!sign)
            continue;
        size_t length;
        const char *name = name_after(sign, &length);
        map_put(&definitions, name, length)->pointer = (void *)line;
    }
    return definitions;
}

/* Moves a definition from the map to `pending`, if it is still there. */
static void take(struct map *definitions, const char *name, size_t length, struct strings *pending)
{
    union map_value *definition = map_get(definitions, name, length);
    if (definition && definition->pointer) {
        strings_add(pending, definition->pointer);
        definition->pointer = NULL;
    }
}

bool initialisers_reach_pins(const char *ir, const struct strings *pins)
{
    if (!pins->count || !strstr(ir, "\n@llvm.global_ctors "))
        return false;
    struct map definitions = find_definitions(ir);
    struct strings pending = {0};
    take(&definitions, "llvm.global_ctors", strlen("llvm.global_ctors"), &pending);
    while (pending.count) {
        const char *at = pending.at[--pending.count];
        const char *end = strstr(at, *at == '@' ? "\n" : "\n}");
        while (end && (at = memchr(at, '@', (size_t)(end - at)))) {
            size_t length;
            const char *name = name_after(at++, &length);
            take(&definitions, name, length, &pending);
        }
    }
    bool reached = false;
    for (size_t i = 0; !reached && i < pins->count; i++) {
        union map_value *definition = map_get(&definitions, pins->at[i], strcspn(pins->at[i], ":"));
        reached = definition && !definition->pointer;
    }
    map_free(&definitions);
    return reached;
}

const char *initialiser_guard(const struct habits *typed, const struct habits *clang)
{
    const char *target = habits_share_target(typed, clang) ? clang->target : typed->target;
    const char *stem = text_format("%s/answers/guard-%d-%s", clang->folder, clang->major, target);
    const char *source = text_format("%s.ll", stem), *guard = text_format("%s.bc", stem);
    struct process compile = {
        .argv = LIST(clang->program, text_format("--target=%s", target), "-c", "-emit-llvm", source,
                     "-o", guard),
        .log = "/dev/null",
    };
    if (path_exists(guard))
        return guard;
    return file_write_text(source, guard_ir) && process_run(&compile) ? guard : NULL;
}
