# Prints the manifest of a made-up project of `modules` libraries. The "flat" style repeats the
# flags on every edge, as CMake does; the "scoped" style shares variables and lists headers.

function compile(module, folder, number,    name, object, count) {
    name = word() number
    object = "obj/" folder "/" name ".o"
    printf "build %s: %s ../src/%s/./%s.c", object, one_of("cxx cc"), folder, name
    if (style == "flat") {
        printf " || gen/%s.h\n  flags = -O2 -Wall -fPIC -DMODULE=%d -D%s\n", folder, module, word()
        printf "  includes = -I../src/%s -I../include/%s -Igen\n", folder, word()
        return object
    }
    printf " |"
    for (count = 2 + below(7); count > 0; count--)
        printf " $root/include/%s/../%s.h", word(), word()
    printf " $\n    gen/%s.h\n", folder
    return object
}

function library(module,    folder, objects, count) {
    folder = word() "/" word() module
    if (style == "scoped")
        printf "flags = $base -D%s\nincludes = -I$root/%s\n", word(), folder
    printf "build gen/%s.h: generate ../src/%s/api$ v%d.idl\n", folder, folder, module
    for (count = 5 + below(style == "flat" ? 90 : 30); count > 0; count--)
        objects = objects " " compile(module, folder, count)
    printf "build lib/%d.a: archive%s\nbuild bin/%d: link lib/%d.a", module, objects, module, module
    for (count = below(12); count > 0 && module > 0; count--)
        printf " lib/%d.a", skewed(module)
    printf "\n  libs = -lm -l%s\n\n", word()
}

BEGIN {
    print "root = ../..\nbase = -O2 -g -pipe\npool links\n  depth = 4"
    print "rule cc\n  command = cc $flags $includes -MD -MF $out.d -c $in -o $out\n  depfile = $out.d"
    print "rule cxx\n  command = c++ $flags $includes -c $in -o $out\n  description = CXX $out"
    print "rule generate\n  command = idl $in > $out\n  restat = 1"
    print "rule archive\n  command = rm -f $out && ar rcs $out $in"
    print "rule link\n  command = c++ $in $libs -o $out\n  pool = links"
    for (module = 0; module < modules; module++)
        library(module)
    printf "build all: phony"
    for (module = 0; module < modules; module++)
        printf " bin/%d", module
    print "\ndefault all"
}
