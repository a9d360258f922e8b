/* A step's part in each compile and link. A stage names its hooks, each with one value, and the
 * launcher calls them, in the stage's order, around every command that it runs with the stage. */
#pragma once

#include "base/buffer.h"
#include "toolchain/cmdline.h"
#include "toolchain/stage.h"

struct hook_call {
    struct stage *stage; /* the launcher's own copy: a change holds for this command alone */
    const struct cmdline *cmdline;
    const char *value;       /* as given to stage_add_hook() */
    const char *folder;      /* of the launcher's links, for the journal */
    bool cxx;                /* a C++ driver was typed */
    const char *linked;      /* after a link: the program or shared library that it made */
    struct buffer *messages; /* after a link: what goes to the build's stderr */

    /* Before an LTO link: its objects, whose replacements are their twins, and the command that
     * links them as they are. */
    struct link_inputs *inputs;
    const struct strings *without_lto;
};

enum hook_result {
    HOOK_DONE,
    HOOK_LINK_AGAIN, /* it has changed the stage; all hooks then see the new file, from the first */
    HOOK_FAILED,     /* the command fails, with the recorded failure */
};

/* All functions are optional. */
struct hook {
    const char *name;
    void (*before)(struct hook_call *call);
    enum hook_result (*after_link)(struct hook_call *call);
    /* May give the objects other replacements. If it fails, or the link then does, the link is made
     * with the twins, and a fallback is counted. */
    bool (*before_lto)(struct hook_call *call);
};

/* Makes a hook known to the launcher. Its file is listed under `hook_sources` in meson.build. */
#define REGISTER_HOOK(variable)                                                                    \
    static const struct hook *const variable##_row                                                 \
        __attribute__((used, section("temper_hooks"))) = &variable

void stage_add_hook(struct stage *stage, const struct hook *hook, const char *value);

/* For the launcher. `call->value` is set for each hook. */
void hooks_before(struct hook_call *call);
enum hook_result hooks_after_link(struct hook_call *call);
bool hooks_before_lto(struct hook_call *call);
