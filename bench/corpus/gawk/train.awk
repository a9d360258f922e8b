# Traffic by folder and by host, from a web server's log.
/GET|POST/ {
    split($5, path, "/")
    bytes[path[2]] += $NF
    visits[$1]++
    sub(/\?.*/, "", $5)
    if ($6 >= 400)
        failed[tolower($5)] = sprintf("%s at %s", $6, substr($3, 2, 20))
}

END {
    for (folder in bytes)
        printf "%-20s %10d\n", folder, bytes[folder]
    print length(visits), length(failed)
}
