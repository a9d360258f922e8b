/* The program behind the links that stand in for compilers. It is apart from temper because it
 * starts once per compile, and temper's shared libraries take a millisecond to load. */
#include "toolchain/launcher.h"

int main(int argc, char **argv)
{
    return argc < 1 ? 2 : launcher_run((const char *const *)argv);
}
