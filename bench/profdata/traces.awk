# Prints a text profile with temporal traces: awk -v traces=T -v functions=F. Each run starts up
# through the same modules, in an order of its own, and skips some modules and some functions.
BEGIN {
    srand(1)
    size = int(sqrt(functions))
    print ":ir\n:temporal_prof_traces\n" traces "\n" traces
    for (t = 0; t < traces; t++) {
        for (m = 0; m < size; m++) {
            swap = m < 2 ? m : m - int(rand() * (m < 8 ? m : 8))
            modules[m] = modules[swap]
            modules[swap] = m
        }
        print 1
        for (m = 0; m < size; m++)
            for (f = m && rand() < 0.3 ? size : 0; f < size; f++)
                if (!f || rand() < 0.8)
                    printf "module%d_function%d,", modules[m], f
        print ""
    }
    for (m = 0; m < size; m++)
        for (f = 0; f < size; f++)
            printf "module%d_function%d\n%d\n1\n1\n", m, f, f
}
