/* The planner. It is a program of its own, run by temper, because it links libLLVM. */
#include "plugin/plan/graph.h"
#include "recipe/steps/direct/plugin/library.h"

static bool plan(int count, char **words)
{
    struct graph graph = {0};
    if (count == 5 && text_equal(words[1], "callsites"))
        return graph_read(words[2], words[3], &graph) && choose_callsites(&graph, words[4]);
    if (count == 6 && text_equal(words[1], "groups"))
        return graph_read(words[2], words[3], &graph) && choose_groups(&graph, words[5], words[4]);
    if (count == 4 && text_equal(words[1], "direct-calls"))
        return direct_calls_rewrite(words[2], words[3]);
    return fail("usage: planner (callsites SURVEY PROFILE OUTPUT | groups SURVEY PROFILE OUTPUT "
                "ROOT | direct-calls TWINS FOLDER)");
}

int main(int count, char **words)
{
    if (plan(count, words))
        return EXIT_SUCCESS;
    failure_print();
    return EXIT_FAILURE;
}
