#include "toolchain/profiles/stage_profile.h"

static const char FLAG[] = "-fprofile-use=";

const char *stage_profile(const struct stage *stage)
{
    for (size_t i = 0; i < stage->compile.count; i++)
        if (text_starts(stage->compile.at[i], FLAG))
            return text_after(stage->compile.at[i], FLAG);
    return NULL;
}

static void replace_in(struct strings *flags, const char *path)
{
    for (size_t i = 0; i < flags->count; i++)
        if (text_starts(flags->at[i], FLAG))
            flags->at[i] = text_format("%s%s", FLAG, path);
}

void stage_replace_profile(struct stage *stage, const char *path)
{
    replace_in(&stage->compile, path);
    replace_in(&stage->linker, path);
}
