/* Stands in for libiberty, which a build machine may lack: the reading of @FILE. */
#include "base/io/file.h"
#include "base/io/path.h"
#include "base/text.h"

#include <ctype.h>

enum { MAX_DEPTH = 100 };

void expandargv(int *count, char ***words);

/* Blanks part the words. Quotes of either kind protect blanks, and a backslash protects anything.
 */
static const char *next_word(const char **text)
{
    const char *at = *text;
    while (isspace((unsigned char)*at))
        at++;
    if (!*at)
        return NULL;
    struct buffer word = {0};
    for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at[1])
            buffer_add(&word, ++at, 1);
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : *at;
        else
            buffer_add(&word, at, 1);
    }
    *text = at;
    return buffer_finish(&word);
}

/* Returns whether the word named a file. */
static bool add_word(struct strings *words, const char *word, int depth)
{
    struct buffer content = {0};
    bool is_file = word[0] == '@' && depth < MAX_DEPTH && path_is_file(word + 1);
    if (!is_file || !file_read(word + 1, &content)) {
        strings_add(words, word);
        return false;
    }
    for (const char *text = buffer_text(&content); (word = next_word(&text));)
        add_word(words, word, depth + 1);
    buffer_free(&content);
    return true;
}

void expandargv(int *count, char ***words)
{
    struct strings expanded = {0};
    bool changed = false;
    for (int i = 0; i < *count; i++)
        changed |= add_word(&expanded, (*words)[i], 0);
    if (changed) {
        *count = (int)expanded.count;
        *words = (char **)expanded.at;
    }
}
