# Writes a random library, part0.c to part2.c, and other.c, which defines the function that its
# macro NAME says. Function N calls only later ones, by name or through a table. Prints the names
# that the library exports.
function pick(count) { return int(rand() * count) }
function may_call(from, to) { return kind[to] != "static" || part[from] == part[to] }
function call(to, style) {
    if (kind[to] == "variadic") return "f" to "(x, 1)"
    if (kind[to] == "wide") return "f" to "((struct wide){{x, 1, 2, 3, x}}).at[4]"
    return style ? "p" to "(x + 1)" : "f" to "(x + 1)"
}
function head(n, name) {
    if (kind[n] == "wide") return "struct wide " name "(struct wide w)"
    return "unsigned " name "(unsigned x" (kind[n] == "variadic" ? ", ...)" : ")")
}
function body(n,    text, calls, to) {
    text = kind[n] == "wide" ? "unsigned x = w.at[0] + w.at[4]; " : ""
    text = text "static unsigned runs; x = x * " 3 + 2 * n " + ++runs; "
    if (kind[n] == "goto") text = text "static void *to[] = {&&a, &&b}; goto *to[x & 1]; a: x += 5; b:; "
    for (calls = pick(4); calls-- > 0 && n < COUNT - 1;) {
        to = n + 1 + pick(COUNT - n - 1)
        style = pick(4) == 0 || !may_call(n, to)
        text = text (pick(4) ? "" : "if (untrained) ") "x ^= " call(to, style) "; "
    }
    return "{ " text (kind[n] == "wide" ? "w.at[4] = x; return w; }" : "return x; }")
}
BEGIN {
    srand(seed)
    COUNT = 24
    kinds = split("plain plain plain static static hidden weak alias variadic wide goto", names)
    print "struct wide { unsigned long at[5]; }; extern int untrained;" >"all.h"
    for (n = 0; n < COUNT; n++) {
        kind[n] = names[1 + pick(kinds)]
        part[n] = pick(3)
        if (kind[n] != "static") print head(n, "f" n) ";" >"all.h"
        print "extern unsigned (*p" n ")(unsigned);" >"all.h"
    }
    for (file = 0; file < 3; file++) print "#include \"all.h\"" >("part" file ".c")
    print "#include \"all.h\"" >"other.c"
    for (n = COUNT - 1; n >= 0; n--) {
        file = "part" part[n] ".c"
        before = kind[n] == "static" ? "static " : kind[n] == "weak" ? "__attribute__((weak)) " : ""
        if (kind[n] == "hidden") before = "__attribute__((visibility(\"hidden\"))) "
        print before head(n, (kind[n] == "alias" ? "real" : "f") n), body(n) >file
        if (kind[n] == "alias") print head(n, "f" n), "__attribute__((alias(\"real" n "\")));" >file
        print "unsigned (*p" n ")(unsigned) = (void *)f" n ";" >file
        all = all " x += " call(n, 1) ";"
        if (kind[n] == "static" || kind[n] == "hidden") continue
        print "#if NAME == " n "\n" head(n, "f" n), "{ return " (kind[n] == "wide" ? "w" : "x") "; }\n#endif" >"other.c"
        print n
    }
    print "int untrained; unsigned all(unsigned x) {" all " return x; }" >"part0.c"
}
