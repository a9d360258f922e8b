/* Makes a long recording from a short one, by repeating its samples.
 *     repeat BYTES <SHORT.DATA >LONG.DATA */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { DATA_OFFSET = 5, DATA_SIZE, FEATURES = 9, HEADER_WORDS = 13, END_OF_ROUND = 68 };

static uint64_t file[(256 << 20) / 8];

/* Returns how many bytes it wrote. The processes never exit. */
static uint64_t copy_records(int first_time)
{
    uint64_t written = 0;
    const char *at = (char *)file + file[DATA_OFFSET], *end = at + file[DATA_SIZE];
    for (const struct perf_event_header *record; at < end; at += record->size) {
        record = (const void *)at;
        if (record->type == PERF_RECORD_SAMPLE || record->type == END_OF_ROUND ||
            (first_time && record->type != PERF_RECORD_EXIT))
            written += fwrite(record, 1, record->size, stdout);
    }
    return written;
}

int main(int argc, char **argv)
{
    if (argc != 2 || !fread(file, 1, sizeof file, stdin) || !feof(stdin))
        return 2;
    fwrite(file, 1, file[DATA_OFFSET], stdout);
    uint64_t size = copy_records(1);
    while (size < strtoull(argv[1], NULL, 10) && !ferror(stdout))
        size += copy_records(0);
    file[DATA_SIZE] = size;
    for (int i = FEATURES; i < HEADER_WORDS; i++)
        file[i] = 0;
    fseek(stdout, 0, SEEK_SET);
    fwrite(file, 8, HEADER_WORDS, stdout);
    return fclose(stdout) != 0;
}
