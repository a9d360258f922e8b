#include "base/io/path.h"
#include "base/spelling.h"
#include "base/system/process.h"
#include "cli/args.h"
#include "version.h"

#include <signal.h>
#include <stdlib.h>

static bool asks_for_help(const char *word)
{
    return text_matches(word, LIST("help", "--help", "-help", "-h"));
}

static int unknown_command(const char *word)
{
    struct strings names = {0};
    for (const struct command *const *command = commands; *command; command++)
        strings_add(&names, (*command)->name);
    const char *closest = spelling_closest(word, names.at);
    fail("unknown command '%s'", word);
    if (closest)
        fail_hint("did you mean '%s'?", closest);
    else
        fail_hint("see 'temper --help'");
    failure_print();
    return EXIT_USAGE;
}

static int dispatch(const char *const *words, bool as_profdata)
{
    if (!words[0]) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (text_matches(words[0], LIST("--version", "-version"))) {
        puts(as_profdata ? LLVM_STYLE_VERSION(TEMPER_VERSION) : "temper " TEMPER_VERSION);
        return EXIT_SUCCESS;
    }
    if (asks_for_help(words[0])) {
        if (words[1] && !asks_for_help(words[1]))
            return dispatch(LIST(words[1], "--help"), as_profdata);
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    /* ccache looks each word of CCACHE_PREFIX="temper cc" up on PATH. */
    const struct command *command =
        command_find(text_matches(words[0], LIST("/*/cc")) ? "cc" : words[0]);
    if (!command)
        return unknown_command(words[0]);
    struct args args = args_parse(command, words + 1);
    return command->run(&args);
}

int main(int argc, char **argv)
{
    const char *const *words = (const char *const *)argv;
    if (argc < 1)
        return EXIT_USAGE;
    bool as_profdata = text_matches(path_name(words[0]), LIST("*llvm-profdata*"));
    int status = dispatch(words + 1, as_profdata);
    if (status == EXIT_USAGE && as_profdata)
        status = EXIT_FAILURE;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS)
        status = command_status(fail("cannot write to standard output: %m"));
    /* A shell stops a script only if its child died of the signal. */
    if (process_interrupted() && status == 128 + process_interrupted()) {
        signal(process_interrupted(), SIG_DFL);
        raise(process_interrupted());
    }
    return status;
}
