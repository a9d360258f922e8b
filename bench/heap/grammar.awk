# Prints a grammar of expressions with `levels` levels of precedence.
BEGIN {
    for (i = 0; i < levels; i++)
        print "%token OP" i " KEY" i
    print "%%"
    for (i = 0; i < levels; i++)
        printf "e%d: e%d OP%d e%d { $$ = $1 + $3; } | e%d;\n", i, i, i, i + 1, i + 1
    printf "e%d: 'n'", levels
    for (i = 0; i < levels; i++)
        printf " | KEY%d '(' e%d ')'", i, i
    print ";"
}
