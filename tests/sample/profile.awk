# Prints a made-up sample profile as text. Runs with different seeds share most of their shape, as
# recordings of one program do.
#     awk -v functions=N -v seed=S [-v contexts=1] [-v probes=1] -f profile.awk

function shape(limit) {
    shape_state = shape_state * 48271 % 2147483647
    return shape_state % limit
}

function noise(limit) {
    noise_state = noise_state * 48271 % 2147483647
    return noise_state % limit
}

function name(number) {
    return sprintf("_ZN7project6module%dFunction%dEPKcRSt6vectorIiSaIiEE", length(number) + 8, number)
}

function place(line) {
    return line (!probes && shape(4) == 0 ? "." (1 + shape(6)) : "")
}

# Returns the body's text, and leaves its total in `total`.
function body(number, indent, heat,    text, sum, line, lines, count, i, row, callee, inner) {
    lines = 1 + shape(length(indent) == 1 ? 30 : 6)
    for (line = 1; line <= lines; line++) {
        count = noise(heat)
        row = indent place(line) ": " count
        for (i = shape(12) - 8; i > 0; i--)
            row = row " " name((number + 7 * i + line) % functions) ":" noise(heat)
        if (line == 1 || noise(10)) {
            text = text row "\n"
            sum += count
        }
    }
    for (i = contexts || length(indent) > 4 ? 0 : shape(6 - length(indent)); i > 0; i--) {
        callee = shape(functions)
        row = indent place(lines + i) ": " name(callee)
        inner = body(callee, indent " ", heat)
        text = text row ":" total "\n" inner
        sum += total
    }
    total = sum
    return text (probes ? indent "!CFGChecksum: " (1000 + number) "\n" : "")
}

BEGIN {
    shape_state = 1
    noise_state = 1000 + seed
    for (f = 0; f < functions; f++) {
        number = f
        title = name(f)
        if (contexts) {
            parent = f > 3 ? shape(f) : -1
            number = shape(int(functions / 4) + 1)
            path[f] = (parent < 0 ? "" : path[parent] ":" (1 + f % 500) " @ ") name(parent < 0 ? number = f : number)
            title = "[" path[f] "]"
        }
        heat = 10 ^ (1 + shape(7))
        text = body(number, " ", heat)
        printf "%s:%d:%d\n%s", title, total, noise(heat), text
    }
}
