# Prints `lines` lines of made-up prose, log, json or csv, as `kind` says, from `seed`.

function sentence(    count, text) {
    text = word()
    text = toupper(substr(text, 1, 1)) substr(text, 2)
    for (count = 3 + below(9); count > 0; count--)
        text = text (below(9) ? " " : ", ") word()
    return text one_of(". . ? !")
}

function stamp(line) {
    return sprintf("2024-03-%02dT%02d:%02d:%02dZ", 1 + line / 86400, line / 3600 % 24,
                   line / 60 % 60, line % 60)
}

function log_line(line) {
    return sprintf("10.%d.%d.%d %s [%s] \"%s /%s/%s.%s?id=%d\" %s %d", skewed(256), skewed(256),
                   below(256), below(3) ? "-" : word(), stamp(line), one_of("GET POST PUT DELETE"),
                   word(), word(), one_of("html png js css"), skewed(100000),
                   one_of("200 200 304 404 500"), skewed(90000))
}

function json_line(line) {
    return sprintf("{\"id\":%d,\"at\":\"%s\",\"mail\":\"%s@%s.example\",\"tags\":[\"%s\",\"%s\"]," \
                   "\"score\":%d.%02d,\"note\":\"%s\"}", line, stamp(line), word(), word(), word(),
                   word(), skewed(500), below(100), sentence())
}

function csv_line(line) {
    return sprintf("%d,%s,%s,%d,%d.%02d,%s", line, word(), one_of("north south east west"),
                   skewed(40), skewed(900), below(100), stamp(line * 7))
}

BEGIN {
    for (line = 0; line < lines; line++)
        print kind == "log" ? log_line(line) : kind == "json" ? json_line(line) : \
              kind == "csv" ? csv_line(line) : sentence() " " sentence()
}
