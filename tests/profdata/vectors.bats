#!/usr/bin/env bats
# LLVM's public test profiles, against the release that reads each.
# needs: llvm-16
load helpers

# Prints "FILE FORMAT LLVM16 LLVM18 LLVM22" for each distinct instrumentation profile.
distinct_vectors() {
    (cd "$VECTORS" && awk -F'\t' 'NR > 1 && $2 !~ /^sample/ { print $1, $2, $4, $5, $7 }' expected.tsv >"$OLDPWD/rows" &&
        cut -d' ' -f1 "$OLDPWD/rows" | xargs md5sum | cut -c1-32 | paste -d' ' - "$OLDPWD/rows") |
        sort -u -k1,1 | cut -d' ' -f2-
}

@test "every vector reads as in LLVM, or is refused with its name" {
    need_vectors
    compared=0
    while read -r file format llvm16 llvm18 llvm22; do
        echo "$file"
        path=$VECTORS/$file
        if [[ $llvm22 == accepted || $llvm16 == accepted ]]; then
            major=$([[ $llvm22 == accepted ]] && echo 22 || echo 16)
            diff <("llvm-profdata-$major" merge --text "$path") <(temper merge --text "$path" || echo failed)
            compared=$((compared + 1))
        elif [[ $llvm18 == accepted || $format == raw-[57] ]]; then
            temper merge "$path" -o merged
            llvm-profdata-22 show merged | grep -q 'Total count: [1-9]'
        else
            run -1 temper merge "$path" -o refused
            contains "$output" "cannot read '$path'"
            [[ ! -e refused ]]
        fi
    done < <(distinct_vectors)
    ((compared > 50))
}

@test "one program's profile has the same counts in every raw version" {
    need_vectors
    folder=$VECTORS/llvm-profparser
    for file in "$folder"/llvm-{11,13,14,18,19}/{c-general,compressed}.profraw; do
        equals "$(counts "$file" simple_loops)" "1, 100, 100, 75"
        equals "$(counts "$file" big_switch)" "1, 32, 32, 1, 0, 1, 1, 11, 11, 1, 1, 15, 15, 1, 1, 2, 2"
    done
}

@test "show and overlap print llvm-profdata's text for the vectors" {
    need_vectors
    cd "$VECTORS/llvm-profparser/llvm-19"
    files=("$PWD"/{compat.profdata.v1,compat.profdata.v4,c-general.profraw,cutoff.proftext,overlap_1_{cs,vp}.proftext}
        "$VECTORS"/llvm-project/{pseudo-count-hot,vtable-value-prof}.proftext)
    folder=$PWD
    cd "$BATS_TEST_TMPDIR"
    for file in "${files[@]}"; do
        same_as_llvm show --all-functions --counts --ic-targets --memop-sizes --show-vtables --detailed-summary --topn 2 "$file"
        same_as_llvm show --value-cutoff 1000 --list-below-cutoff "$file"
        same_as_llvm show --text --all-functions "$file"
    done
    for suffix in "" _vp; do
        same_as_llvm overlap --value-cutoff 1 "$folder"/overlap_{1,2}"$suffix".proftext
    done
    same_as_llvm overlap --cs "$folder"/overlap_{1,2}_cs.proftext
    same_as_llvm merge --text -r "$folder/../llvm-13/instr-remap.remap" "$folder/../llvm-13/instr-remap.proftext"
    same_as_llvm merge --text "$VECTORS"/llvm-project/pseudo-count-{warm,hot}.proftext
}
