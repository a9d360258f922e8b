/* The program that a kit builds on first use, in its cache folder. Under a compiler's name it is
 * temper's launcher. The kit's wrappers start it as
 *
 *     launcher KIT COMPILER NAME ARGUMENT...
 *
 * and it then does what `temper build` would have done before, and goes on as the compiler NAME. */
#include "base/io/path.h"
#include "kit/inside/root.h"
#include "kit/inside/state.h"
#include "toolchain/launcher.h"

#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 4 || !text_equal(path_name(argv[0]), LAUNCHER_PROGRAM))
        return launcher_run((const char *const *)argv);
    const char *kit = argv[1], *compiler = argv[2], *name = argv[3];
    struct cmdline cmdline = cmdline_parse((const char *const *)argv + 4);
    const char *state = state_prepare(kit, compiler, root_find(kit, &cmdline));
    if (state) {
        const char *link = path_join(state, name);
        if (path_exists(link))
            execv(link, argv + 3);
        else
            execvp(name, argv + 3);
        fail("cannot run '%s': %m", name);
    }
    failure_print();
    return state ? 127 : EXIT_FAILURE;
}
