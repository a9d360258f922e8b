#include "base/system/packages.h"

#include "base/io/lines.h"
#include "base/text.h"

#include <string.h>

static const struct {
    const char *debian, *fedora;
} names[] = {
    {"bolt", "llvm-bolt"}, /* Fedora's "bolt" manages Thunderbolt devices. */
    {"g++", "gcc-c++"},
    {"libbolt-dev", "llvm-bolt"},
    {"libclang-rt-dev", "compiler-rt"},
    {"libmimalloc-dev", "mimalloc-devel"},
};

static bool note_fedora(void *found, const char *line, size_t length)
{
    if (text_matches(text_copy(line, length), LIST("ID=*fedora*", "ID_LIKE=*fedora*")))
        *(bool *)found = true;
    return true;
}

const char *package_name(const char *debian, int major)
{
    bool fedora = false;
    lines_each("/etc/os-release", note_fedora, &fedora);
    for (size_t i = 0; fedora && i < COUNT(names); i++)
        if (text_equal(names[i].debian, debian))
            return names[i].fedora;
    if (fedora || !major)
        return debian;
    int stem = (int)(strlen(debian) - (text_ends(debian, "-dev") ? strlen("-dev") : 0));
    return text_format("%.*s-%d%s", stem, debian, major, debian + stem);
}
