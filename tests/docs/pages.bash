# Reads commands, plans and options out of the manual's pages.
load ../common

PAGES=(README.md)
for page in "$ROOT"/docs/*.md; do PAGES+=("docs/${page##*/}"); done

# blocks PAGE LANGUAGE: the lines of the page's code blocks in that language, which may be empty. A
# block that starts like a plan is in the language "plan".
blocks() {
    awk -v wanted="$2" '/^ *```/ { language = substr($1, 4); inside = !inside; next }
                        /^temper-plan / { language = "plan" }
                        inside && language == wanted' "$ROOT/$1"
}

# The page's commands, one a line. In a block without a language, usage lines and output are left out.
commands_of() {
    {
        blocks "$1" sh | sed -e :a -e '/\\$/ { N; s/\\\n//; ba }'
        blocks "$1" '' | sed -e :a -e '/\\$/ { N; s/\\\n//; ba }' |
            grep -E '^(temper|make|cmake|clang[^ ]*) ' | grep -vF ' ['
    } | grep .
}

# run_page PAGE [PATTERN]: runs the page's commands in order in one shell, but those that match.
run_page() {
    [[ $(commands_of "$1") ]] || { echo "$1 has no commands" && return 1; }
    # An installed temper is in /usr/lib/temper.
    commands_of "$1" | sed -E "\\#${2:-^$}#d; s|/usr/lib/temper/|${TEMPER%/*}/|" >"$BATS_TEST_TMPDIR/commands"
    bash -exo pipefail "$BATS_TEST_TMPDIR/commands"
}

# The page's commands and its spans of code, one a line.
code_of() {
    commands_of "$1"
    # shellcheck disable=SC2016 # Markdown's quotes.
    awk '/^ *```/ { inside = !inside; next } !inside' "$ROOT/$1" | tr '\n' ' ' | grep -oP '`[^`]+`' | tr -d '`'
}

# Prints "COMMAND OPTION" for each long option that the page gives to temper. COMMAND is "any" for an
# option that stands alone.
options_of() {
    code_of "$1" | sed -E "s/'[^']*'//g" | awk '{
        command = /^--/ ? "any" : ""
        for (i = 1; i <= NF; i++) {
            if ($i == "temper")
                command = $(i + 2) ~ /^(rpmbuild|debuild)$/ || $(i + 1) !~ /^[a-z]+$/ ? "" : $(i + 1)
            else if ($i ~ /^(--|\||&&|clang.*)$/ && $(i - 1) != "--compiler")
                command = ""
            else if (command && match($i, /^--[a-z][a-z0-9-]*/))
                print command, substr($i, 1, RLENGTH)
        }
    }' | sort -u
}

# takes COMMAND OPTION: whether the command, or any command, has the option, shown in its help or not.
takes() {
    local command commands=("$1")
    [[ $1 != any ]] || mapfile -t commands < <(temper --help | awk '/^  [a-z]/ { print $1 }')
    for command in "${commands[@]}"; do
        temper "$command" "$2=1" --help &>/dev/null && return
    done
    return 1
}
