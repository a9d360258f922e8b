# Counts pairs of words, and reworks each line with the string functions.
{
    for (i = 1; i < NF; i++)
        pairs[tolower($i) " " $(i + 1)]++
    count = split($0, parts, /[,.] /)
    line = ""
    for (i = 1; i <= count; i++)
        line = line "<" substr(parts[i], 2, 12) ">"
    gsub(/e/, "E", line)
    kept[NR % 5000] = sprintf("%d:%s", NR, line)
}
END {
    for (pair in pairs)
        total += length(pair) * pairs[pair]
    print total
}
