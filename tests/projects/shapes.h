/* The library of the sample projects. tests/project.bash puts these sources into each of them. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

unsigned long shapes_walk(unsigned long steps);
unsigned long shapes_mix(unsigned long value);
/* "clang" or "gcc": what compiled the library. */
const char *shapes_compiler(void);

#ifdef __cplusplus
}
#endif
