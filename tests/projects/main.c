#include "shapes.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        puts(shapes_compiler());
    else
        printf("%lu\n", shapes_walk(strtoul(argv[1], NULL, 10)));
    return 0;
}
