# merge, show and overlap on sample profiles, beside llvm-profdata.
# needs: llvm-14 llvm-16 llvm-19 llvm-22 jq
load ../common

made_up() {
    awk -v functions=60 "$@" -f "$BATS_TEST_DIRNAME/profile.awk"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    made_up -v seed=1 >a.txt
    made_up -v seed=2 >b.txt
    made_up -v seed=1 -v probes=1 >probes.txt
    made_up -v seed=1 -v contexts=1 >contexts.txt
    made_up -v seed=2 -v contexts=1 -v probes=1 >both.txt
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/*.txt .
}

# Both tools print the same for these arguments.
same() {
    llvm-profdata-22 "$1" --sample "${@:2}" >expected 2>/dev/null
    temper "$1" --sample "${@:2}" >found
    diff expected found || { echo "for: $*" && return 1; }
}

as_text() {
    temper merge --sample --text -o - "$@"
}

refused() {
    run -1 temper merge --sample -o out "${@:2}"
    contains "$output" "$1"
    [[ ! -e out ]]
}

# bats test_tags=slow
@test "every vector reads as in the newest LLVM that takes it" {
    need_vectors
    local file format version checked=0
    declare -A seen
    while IFS=$'\t' read -r file format _; do
        [[ $format == sample-* ]] || continue
        file=$VECTORS/$file
        read -r sum _ < <(cksum "$file")
        [[ -z ${seen[$sum]:-} ]] || continue
        seen[$sum]=1
        version=22
        [[ $format != sample-compact ]] || version=16
        "llvm-profdata-$version" merge --sample --text "$file" -o expected 2>/dev/null
        as_text "$file" >found 2>/dev/null
        diff expected found || { echo "in $file" && return 1; }
        [[ $version != 22 ]] || same show --detailed-summary "$file"
        checked=$((checked + 1))
    done <"$VECTORS/expected.tsv"
    ((checked >= 38))
}

@test "weighted merges give LLVM's bytes in each encoding" {
    for option in --text --binary --extbinary --use-md5 --split-layout --gen-partial-profile; do
        llvm-profdata-22 merge --sample "$option" --weighted-input=3,a.txt b.txt -o expected
        temper merge --sample "$option" --weighted-input=3,a.txt b.txt -o found
        cmp expected found
    done
    same merge --text --split-layout -o - a.txt
}

@test "each LLVM reads what temper writes, and temper what it writes" {
    for version in 14 16 19 22; do
        for input in a.txt probes.txt both.txt; do
            temper merge --sample --compress-all-sections "$input" -o ours
            "llvm-profdata-$version" merge --sample --text ours -o found
            as_text "$input" | diff - found
            "llvm-profdata-$version" merge --sample --extbinary --compress-all-sections "$input" -o theirs
            as_text theirs | diff - found
        done
    done
}

@test "gcov round-trips, and LLVM reads the form that --for-llvm asks for" {
    sed -E 's/^([^ ].*):[0-9]+$/\1:5/' a.txt >in.txt
    temper merge --sample --gcc in.txt -o gcc.afdo
    diff <(as_text in.txt) <(as_text gcc.afdo)
    temper merge --sample --gcc --for-gcc 16 in.txt -o 16.afdo
    temper merge --sample --gcc 16.afdo -o again.afdo
    equals "$(od -An -td4 -j4 -N4 again.afdo | xargs)" 3
    diff <(as_text in.txt) <(as_text again.afdo)
    temper merge --sample --gcc --for-llvm 22 in.txt -o llvm.afdo
    llvm-profdata-22 merge --sample --text llvm.afdo -o - | diff <(as_text in.txt) -
    refused "only --extbinary and --text can hold pseudo-probes" --gcc probes.txt
}

@test "rearrangements match LLVM's" {
    same merge --text -o - --convert-sample-profile-layout=flat a.txt
    same merge --text -o - --convert-sample-profile-layout=flat probes.txt
    same merge --text -o - --convert-sample-profile-layout=flat contexts.txt
    same merge --text -o - --convert-sample-profile-layout=nest contexts.txt
    same merge --text -o - --convert-sample-profile-layout=nest both.txt
    same merge --text -o - --sample-merge-cold-context contexts.txt
    same merge --text -o - --sample-trim-cold-context contexts.txt
    same merge --text -o - --sample-merge-cold-context --sample-trim-cold-context \
        --sample-frame-depth-for-cold-context=2 contexts.txt
    same merge --text -o - --function='Function1.E' --no-function=12 a.txt
    same merge --text -o - --output-size-limit=30000 a.txt
    sed -nE 's/^([^ :]*Function[1-3]E[^:]*):.*/\1 one/p' a.txt >remap
    same merge --text -o - --remapping-file=remap a.txt
}

@test "show prints what LLVM prints" {
    printf 'zeta\nalpha\n' >symbols
    temper merge --sample --prof-sym-list=symbols a.txt -o a.prof
    for input in a.prof probes.txt contexts.txt; do
        same show --detailed-summary --hot-func-list "$input"
        same show --show-format=json "$input"
    done
    same show --topn=3 --function="$(sed -n '1s/:.*//p' a.txt)" a.prof
    same show --show-prof-sym-list --function=absent a.prof
    same show --show-sec-info-only a.prof
    contains "$(temper show --sample --demangle contexts.txt)" \
        ":5 @ project::module::Function"
}

@test "overlap prints what LLVM prints" {
    made_up -v seed=3 -v functions=50 >c.txt
    same overlap a.txt b.txt --similarity-cutoff=800000
    same overlap a.txt c.txt --function=Function1
    same overlap contexts.txt contexts.txt
    printf 'f:0:0\n 1: 0\n' >zero.txt
    same overlap zero.txt a.txt
    temper merge --sample --use-md5 a.txt -o hashed
    equals 1 "$(temper overlap --sample --json a.txt hashed | jq '.similarity + 0')"
}

@test "hashed names stay hashed, and join the same names in plain inputs" {
    temper merge --sample --use-md5 a.txt -o hashed
    temper merge --sample hashed -o again
    contains "$(temper show --sample --show-sec-info-only again)" fixlenmd5
    diff <(as_text hashed a.txt) <(as_text --weighted-input=2,a.txt)
}

@test "vtable counts survive where the encoding can hold them" {
    printf 'f:9:1\n 1: 4 g:4\n 1: vtables _ZTV1A:3 _ZTV1B:1 \n 2: g:5\n  1: 5\n 2: vtables _ZTV1A:5 \n' >v.txt
    same merge --text -o - v.txt v.txt
    same show v.txt
    temper merge --sample --extbinary-write-vtable-type-prof v.txt -o v.prof
    llvm-profdata-22 merge --sample --text v.prof -o - | diff v.txt -
    as_text v.prof | diff v.txt -
    run -0 as_text --for-llvm 19 v.txt
    contains "$output" "vtable counts are left out"
    lacks "$output" _ZTV1A
}

@test "text saved with CRLF, a byte-order mark or blank lines reads like a clean file" {
    { printf '\xef\xbb\xbf\r\n' && sed 's/$/ \r\n\r/' probes.txt | head -c -4; } >saved.txt
    diff <(as_text probes.txt) <(as_text saved.txt)
}

@test "damage is named, and a skipped file adds nothing" {
    printf 'f:1:1\n 1: 1\n 2: x\n' >bad.txt
    refused "cannot read 'bad.txt': line 3, ' 2: x': expected 'COUNT" a.txt bad.txt
    as_text --failure-mode=all a.txt bad.txt 2>warnings | diff <(as_text a.txt) -
    contains "$(<warnings)" "skipped 1 of 2 inputs"
    refused "no profile can be merged" --failure-mode=all bad.txt
    refused "does not mix" a.txt probes.txt
    refused "does not mix" a.txt contexts.txt
    for encoding in binary extbinary gcc; do
        temper merge --sample "--$encoding" a.txt -o whole
        head -c -3 whole >short
        refused "cannot read 'short'" short
    done
    sed 's/CFGChecksum: 1000$/CFGChecksum: 7/' probes.txt >edited.txt
    run -0 temper merge --sample probes.txt edited.txt -o merged
    contains "$output" "'edited.txt': skipped samples of _ZN7project6module9Function0E"
}

@test "huge claims and deep nesting are refused at once" {
    printf 'f:1:1\n 1: 1\n' | temper merge --sample --binary - -o small
    { head -c 10 small && printf '\0\0\0\0\0\0\xff\xff\xff\xff\x0f'; } >huge
    refused "a list of 4294967295 items cannot fit" huge
    awk 'BEGIN { print "f:1:1"; for (i = 1; i < 2100; i++) printf "%*s1: g:1\n", i, "" }' >deep.txt
    refused "nested more than 2000 deep" deep.txt
}
