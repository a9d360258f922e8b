#!/usr/bin/env bats
# What `make install` puts in place. packaging/verify builds and runs the packages themselves.
# needs: jq man-db zsh rpm binutils
# bats file_tags=slow
load ../common

setup_file() {
    local prefix
    prefix=$(meson introspect --buildoptions "$ROOT/build" | jq -r '.[] | select(.name == "prefix").value')
    meson install -C "$ROOT/build" --no-rebuild --quiet --destdir "$BATS_FILE_TMPDIR/stage"
    export PREFIX="$BATS_FILE_TMPDIR/moved here"
    mv "$BATS_FILE_TMPDIR/stage$prefix" "$PREFIX"
}

commands() {
    temper --help | sed -n '/^commands:/,/^$/s/^  \([a-z]*\).*/\1/p'
}

# The long options in a command's help.
options() {
    temper "$1" --help | sed -n '/^options:/,/^$/p' | grep -oP '^  (-\S+, )?\K--[\w-]+' || true
}

# bash_offers WORD...: what bash offers for the last word.
bash_offers() {
    # shellcheck disable=SC2016 # For the other shell.
    bash -c 'source "$1"; shift; COMP_WORDS=(temper "$@") COMP_CWORD=$#; _temper; echo "${COMPREPLY[*]}"' \
        - "$PREFIX/share/bash-completion/completions/temper" "$@"
}

# zsh_completes LINE: the line after a press of the tab key in a real zsh.
zsh_completes() {
    cat >.zshrc <<'END'
fpath=($PREFIX/share/zsh/site-functions $fpath)
autoload compinit && compinit -u -D
finish() { print -r -- $BUFFER >line; exit }
zle -N finish && bindkey '^X' finish
PS1=ready
END
    ZDOTDIR=$PWD timeout 120 zsh -fs -- "$1" <<'END'
zmodload zsh/zpty
zpty shell zsh -di
zpty -r shell text '*ready*'
zpty -wn shell $1$'\t\x18'
until [[ -s line ]] { zpty -r shell text || break }
END
    cat line && rm line
}

@test "a moved installation does the main job with its own runtime and plugin" {
    mkdir elsewhere
    ln -s "$PREFIX/bin/temper" elsewhere
    "$ROOT/tests/install/main-job" "$PWD/elsewhere/temper" project
    mv "$PREFIX/lib/temper/plugin" plugin
    run -1 "$ROOT/tests/install/main-job" "$PWD/elsewhere/temper" second
    mv plugin "$PREFIX/lib/temper"
    contains "$output" "moved here/lib/temper/plugin/temper.so"
}

@test "the manual page renders cleanly, with every command and option" {
    run -0 --separate-stderr env MANWIDTH=200 LC_ALL=C.UTF-8 man --warnings -l "$PREFIX/share/man/man1/temper.1"
    # shellcheck disable=SC2154 # run sets it.
    equals "$stderr" ""
    contains "$output" "temper compare './app input' 'temper-out/tree/app input'"
    (($(commands | wc -l) > 10))
    for command in $(commands); do
        section=$(sed -n "/^   temper $command\$/,/^   temper /p" <<<"$output")
        contains "$section" "Example:"
        for option in $(options "$command"); do contains "$section" " $option"; done
    done
}

@test "bash completes commands, every option, choices and actions" {
    equals "$(bash_offers opt)" optimize
    equals "$(bash_offers optimize --effort '')" "quick normal max"
    equals "$(bash_offers optimize --goal = si)" size
    equals "$(bash_offers optimize --out '')" ""
    equals "$(bash_offers distro rpm)" rpmbuild
    equals "$(bash_offers build --instrument -- make --)" ""
    for command in $(commands); do
        equals "$(bash_offers "$command" --)" "$(options "$command" | xargs -I{} printf '%s ' {})--help"
    done
}

@test "zsh completes commands, options, choices and actions" {
    equals "$(zsh_completes 'temper doc')" "temper doctor "
    equals "$(zsh_completes 'temper compare --fail')" "temper compare --fail-below="
    equals "$(zsh_completes 'temper optimize --effort q')" "temper optimize --effort quick "
    equals "$(zsh_completes 'temper distro deb')" "temper distro debuild "
}

@test "the rpm lists every installed file" {
    mkdir -p root build/temper-0
    cp -a "$PREFIX" root/usr
    install -D -t root/usr/share/licenses/temper "$ROOT/LICENSE"
    rpmbuild -bb --short-circuit --nodeps --buildroot "$PWD/root" --define 'temper_version 0' \
        --define "_topdir $PWD" --define "_builddir $PWD/build" --define '_binary_payload w0.ufdio' \
        "$ROOT/packaging/temper.spec"
    contains "$(rpm -qpl RPMS/*/temper-0-*.rpm)" /usr/lib/temper/plugin/temper.so
}

@test "the deb builds with every library that make does" {
    libraries=$(grep -oP '\blib[\w-]+-dev\b' "$ROOT/scripts/build" | grep -v cmocka)
    contains "$libraries" libjansson-dev
    for library in $libraries; do contains "$(cat "$ROOT/packaging/debian/control")" " $library"; done
}
