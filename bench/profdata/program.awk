# Prints one source file of a large C program: awk -v part=I -v parts=N -v functions=F.
# Its functions have branches, loops, indirect calls and copies of varying size, and which of them
# run depends on the seed in argv[1], so that no two runs leave the same profile.
function name(p, i) {
    return sprintf("component%d_%s_%s_%d", p, verbs[i % 7 + 1], nouns[i % 11 + 1], i)
}
function statement(n) {
    if (n < 6)
        return sprintf("if (x & %d) x += %d; else x ^= x >> 7;", 2 ^ int(rand() * 20), n + 1)
    if (n < 8)
        return "for (unsigned i = x >> 9 & 31; i; i--) if (i & x) x += i;"
    return "switch (x >> 5 & 3) { case 0: x *= 3; break; case 1: x -= 9; break; case 2: x = ~x; }"
}
BEGIN {
    srand(part + 1)
    split("parse emit visit lower resolve allocate compare", verbs)
    split("expression statement type symbol section operand block module token range value", nouns)
    print "#include <stdlib.h>\n#include <string.h>\ntypedef unsigned (*step)(unsigned);"
    for (i = 0; i < 4; i++)
        printf "static unsigned leaf%d(unsigned x) { return x * %d + 1; }\n", i, 2 * i + 3
    print "static step leaves[] = {leaf0, leaf1, leaf2, leaf3};\nstatic char from[64], to[64];"
    for (i = 0; i < functions; i++) {
        printf "%sunsigned %s(unsigned x) {\n", i % 4 ? "" : "static ", name(part, i)
        for (n = int(rand() * rand() * 16); n > 0; n--)
            print statement(int(rand() * 9))
        if (i % 10 == 0)
            print "x = leaves[x >> 3 & 3](x);"
        if (i % 25 == 0)
            print "memcpy(to, from, x >> 4 & 7);"
        print "return x; }"
    }
    printf "step steps%d[] = {\n", part
    for (i = 0; i < functions; i++)
        print name(part, i) ","
    print "};"
    if (part)
        exit
    for (p = 1; p < parts; p++)
        printf "extern step steps%d[];\n", p
    # One site with thousands of targets is unlike any real program.
    print "__attribute__((no_profile_instrument_function))"
    print "static void run(step *steps) {"
    printf "for (int i = 0; i < %d; i++)\n", functions
    print "for (int n = i % 3 == 2 ? 0 : rand() % (i % 50 ? 4 : 200); n; n--) steps[i](rand()); }"
    print "int main(int argc, char **argv) { srand(argc > 1 ? atoi(argv[1]) : 0);"
    for (p = 0; p < parts; p++)
        printf "run(steps%d);\n", p
    print "}"
}
