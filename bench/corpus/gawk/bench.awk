# Turnover by region and product, and a checksum of the identifiers, from a table of sales.
function digit_sum(number,    sum) {
    for (; number > 0; number = int(number / 10))
        sum += number % 10
    return sum
}

BEGIN { FS = "," }

{
    turnover[$3, toupper($2)] += $4 * $5
    checksum = (checksum * 31 + digit_sum($1) + index($6, "T")) % 65521
}

END {
    for (count = asorti(turnover, keys); count > 0; count--)
        print keys[count], turnover[keys[count]]
    print checksum
}
