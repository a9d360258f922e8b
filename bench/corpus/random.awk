# Random choices that are the same in every awk: Lehmer's generator stays exact in a double.

function below(limit) {
    seed = seed * 48271 % 2147483647
    return seed % limit
}

# Small numbers far more often than large ones, as with words in a language.
function skewed(limit) {
    return below(below(below(limit) + 1) + 1)
}

function one_of(choices,    list) {
    return list[1 + skewed(split(choices, list, " "))]
}

function word(    number, rest, text) {
    number = skewed(6000)
    if (!(number in words)) {
        text = ""
        for (rest = number + 1; rest > 0; rest = int(rest / 13))
            text = text substr("tnshrdlcmwfgp", 1 + rest % 13, 1) substr("eaoiu", 1 + below(5), 1)
        words[number] = below(4) ? text : text one_of("s ed ing er ly tion")
    }
    return words[number]
}
