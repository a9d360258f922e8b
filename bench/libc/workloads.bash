# Everyday jobs for Debian's own programs. Source it after corpus.bash, and call make_inputs in an
# empty folder, where the commands then run.
# shellcheck disable=SC2016,SC2034,SC2089,SC2090

WORKLOAD_PACKAGES=(original-awk gawk mawk bc m4 jq bison flex sqlite3 ninja-build cmake make
    diffutils libxml2-utils universal-ctags cppcheck groff-base tcl perl binutils gettext)

export AWK_REPORT='BEGIN { FS = "," } { sum[$3 "/" $2] += $4 * $5; odd += $1 % 7
    printf "%s %d %.2f\n", toupper($2), $1, $4 * $5; print $5 / 3, length($6) }
    END { for (key in sum) print key, sum[key], odd }'

declare -A WORKLOADS=(
    [original-awk]='original-awk "$AWK_REPORT" sales.csv'
    [gawk]='gawk "$AWK_REPORT" sales.csv'
    [mawk]='mawk "$AWK_REPORT" sales.csv'
    [bc]='bc -lq sums.bc'
    [m4]='m4 macros.m4'
    [jq]='jq -c "{id, half: (.score / 2), words: (.note | split(\" \"))}" records.json'
    [bison]='bison -Wnone -o parser.c grammar.y'
    [flex]='flex -t words.l'
    [sqlite3]='sqlite3 :memory: "create table t(a,b,c,d,e,f)" ".import --csv sales.csv t" "select * from t order by b"'
    [ninja]='ninja -n'
    [cmake]='cmake -P lists.cmake'
    [make]='make -n'
    [diff]='diff -i sales.csv shuffled.csv'
    [sort]='sort --parallel=1 -t, -k2,2 -k5,5g sales.csv'
    [xmllint]='xmllint --format sales.xml'
    [ctags]='ctags -f - /usr/include/*.h /usr/include/linux/*.h'
    [cppcheck]='cppcheck -q small.c'
    [groff]='groff -Tascii prose.txt'
    [tclsh]='tclsh count.tcl'
    [perl]='perl -F, -lane "\$sum{\$F[1]} += \$F[4]; print join q( ), \$F[4] / 3, reverse @F" sales.csv'
    [bash]='bash loop.sh'
    [as]='as -o code.o code.s'
    [objdump]='objdump -d /usr/bin/bash'
    [msgfmt]='msgfmt -o messages.mo messages.po'
)

# from_sales LINES BEFORE EACH AFTER: text made of the first sales by three pieces of awk.
from_sales() {
    head -n "$1" sales.csv | awk -F, "BEGIN { $2 } { $3 } END { $4 }"
}

make_inputs() {
    corpus_text csv 1 100000 >sales.csv
    corpus_text json 2 20000 >records.json
    corpus_text prose 3 15000 >prose.txt
    awk 'NR % 50' sales.csv >shuffled.csv
    from_sales 30000 'print "scale = 20"' 'print $5 " * " $4 " / 7 + sqrt(" $1 ")"' 'print "quit"' >sums.bc
    from_sales 50000 'print "define(sale, `$1: eval($2 * 3) translit($3, a-z, A-Z)\047)"' \
        'print "sale(" $2 ", " $4 ", " $3 ")"' '' >macros.m4
    from_sales 1000 'print "%%\nall: all r0 | r0;"' \
        'print "r" $1 ": \"" $2 "\" r" $1 + 1 " { $$ = " $4 "; } | \"" $3 "\";"' 'print "r" NR ": ;"' >grammar.y
    from_sales 1500 'print "%%"' 'print $2 $1 " return " $4 ";"' '' >words.l
    from_sales 20000 'print "rule cc\n  command = cc -c $in -o $out"' \
        'print "build " $3 "/" $2 $1 ".o: cc sales.csv"' '' >build.ninja
    from_sales 20000 '' 'print "string(TOUPPER " $2 " name)\nlist(APPEND " $2 " ${name})"' '' >lists.cmake
    from_sales 4000 '' 'print "all: " $2 $1 "\n" $2 $1 ": ; cc $(patsubst %,%.c,$@) -o $@"' '' >Makefile
    from_sales 60000 'print "<all>"' 'print "<sale id=\"" $1 "\"><" $3 ">" $2 "</" $3 "></sale>"' \
        'print "</all>"' >sales.xml
    from_sales 400 '' 'print "int f" $1 "(int *p) { int n = " $4 "; while (n--) p[n] += n; return *p; }"' '' >small.c
    from_sales 100000 '' 'print $2 $1 ": add $" $4 ", %eax\n mov 8(%rsp), %rdx\n jne " $2 $1' '' >code.s
    from_sales 50000 '' 'print "msgid \"" $2 " " $1 "\"\nmsgstr \"" $3 " " $6 "\"\n"' '' >messages.po
    echo 'set f [open sales.csv]
        while {[gets $f line] > 0} { lassign [split $line ,] a b c d e; incr n($b); puts [format "%s %.2f" $b $e] }' >count.tcl
    echo 'for ((i = 0; i < 40000; i++)); do word="item $i"; echo "${word#* } ${#word}"; done' >loop.sh
}
