/* Single-steps a program, and writes every taken branch as perf would record it with LBR.
 *     stepper PERF.DATA PROGRAM ARGUMENT...
 * Consecutive samples share one branch, so that each range and each branch is counted exactly once:
 * in the earlier sample it leads nowhere. */
#include <Zydis/Zydis.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEPTH = 32, HEADER_WORDS = 13 };

static FILE *out;
static uint32_t pid;
static struct perf_branch_entry branches[DEPTH]; /* newest first, filled from the end */
static size_t used;

static void put_record(uint32_t type, const void *fixed, size_t size, const void *rest, size_t more)
{
    struct perf_event_header header = {type, PERF_RECORD_MISC_USER, sizeof header + size + more};
    fwrite(&header, sizeof header, 1, out);
    fwrite(fixed, size, 1, out);
    fwrite(rest, more, 1, out);
}

static void put_header(uint64_t data_size)
{
    struct perf_event_attr attr = {.size = PERF_ATTR_SIZE_VER2,
                                   .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
                                   .sample_period = DEPTH - 1,
                                   .sample_type =
                                       PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_BRANCH_STACK,
                                   .branch_sample_type = PERF_SAMPLE_BRANCH_ANY};
    uint64_t start = 8 * HEADER_WORDS, event = attr.size + 16, no_ids[2] = {0};
    uint64_t header[HEADER_WORDS] = {0, start, event, start, event, start + event, data_size};
    memcpy(header, "PERFILE2", sizeof *header);
    fseek(out, 0, SEEK_SET);
    fwrite(header, sizeof header, 1, out);
    fwrite(&attr, attr.size, 1, out);
    fwrite(no_ids, sizeof no_ids, 1, out);
}

static void put_mappings(void)
{
    char line[1024], path[512] = {0}, access[5];
    snprintf(line, sizeof line, "/proc/%u/maps", pid);
    FILE *maps = fopen(line, "r");
    while (maps && fgets(line, sizeof line, maps)) {
        uint64_t words[8] = {(uint64_t)pid << 32 | pid};
        /* NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion) */
        if (sscanf(line, "%lx-%lx %4s %lx %*s %*s %500s", &words[1], &words[2], access, &words[3],
                   path) == 5 &&
            access[2] == 'x') {
            words[2] -= words[1];
            words[7] = 2ull << 32 | 5; /* private; readable and executable */
            put_record(PERF_RECORD_MMAP2, words, sizeof words, path, (strlen(path) + 8) & ~7u);
        }
    }
}

static void add_branch(uint64_t from, uint64_t to, int last)
{
    branches[DEPTH - ++used] = (struct perf_branch_entry){.from = from, .to = to};
    if (used < DEPTH && !last)
        return;
    uint64_t words[] = {from, (uint64_t)pid << 32 | pid, used};
    branches[DEPTH - used].to = from;
    put_record(PERF_RECORD_SAMPLE, words, sizeof words, &branches[DEPTH - used],
               used * sizeof *branches);
    used = 0;
    if (!last)
        add_branch(from, to, 0);
}

static uint64_t position(void)
{
    struct user_regs_struct registers = {0};
    ptrace(PTRACE_GETREGS, pid, 0, &registers);
    if (registers.orig_rax == SYS_mmap)
        put_mappings();
    return registers.rip;
}

static uint64_t following(uint64_t address)
{
    long code[2] = {ptrace(PTRACE_PEEKTEXT, pid, address, 0),
                    ptrace(PTRACE_PEEKTEXT, pid, address + 8, 0)};
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderDecodeInstruction(&decoder, NULL, code, sizeof code, &instruction);
    return address + instruction.length;
}

int main(int argc, char **argv)
{
    if (argc < 3 || !(out = fopen(argv[1], "we")))
        return 2;
    if (!(pid = fork())) {
        ptrace(PTRACE_TRACEME, 0, 0, 0);
        execv(argv[2], argv + 2);
        _exit(127);
    }
    int status;
    waitpid(pid, &status, 0);
    put_header(0);
    long start = ftell(out);
    put_mappings();
    for (uint64_t at = position(), next; WIFSTOPPED(status); at = next) {
        ptrace(PTRACE_SINGLESTEP, pid, 0, 0);
        waitpid(pid, &status, 0);
        next = position();
        /* A repeated string instruction stays where it is. */
        if (!WIFSTOPPED(status))
            add_branch(at, 0, 1);
        else if (next != at && (next - at > ZYDIS_MAX_INSTRUCTION_LENGTH || next != following(at)))
            add_branch(at, next, 0);
    }
    put_header(ftell(out) - start);
    return fclose(out) || status;
}
