#include "same/behaviour/row.h"

#include "base/text.h"
#include "same/behaviour/measure.h"
#include "same/scan.h"

#include <xxhash.h>

enum { PLACE_OF_VALUE = 256 }; /* in a shape; no byte has this number */

/* The first group of the score that matches first in the text, or an empty token at its end. */
static struct token find_score(const char *at, const char *end, const struct circumstances *known)
{
    struct token score = {end, end, TOKEN_MEASURE, 0};
    if (!known->scores.count)
        return score;
    char *text = strndup(at, (size_t)(end - at));
    for (size_t i = 0; text && i < known->scores.count; i++) {
        regmatch_t groups[2];
        if (regexec(&known->scores.at[i], text, 2, groups, 0) != 0)
            continue;
        if (groups[1].rm_eo > groups[1].rm_so && at + groups[1].rm_so < score.at) {
            score.at = at + groups[1].rm_so;
            score.end = at + groups[1].rm_eo;
        }
    }
    free(text);
    return score;
}

/* Extends the token over a temporary file's path, or returns false. */
static bool read_temporary(struct token *token, const char *end)
{
    bool temporary = token->end - token->at >= 3 && is_among(token->at, token->at + 3, LIST("tmp"));
    if (is_among(token->at, token->end, LIST("temp")))
        temporary = is_one_of(token->end, end, "/.-");
    while (temporary && is_one_of(token->end, end, "/.-"))
        token->end = scan_while(token->end + 1, end, is_name_part);
    return temporary;
}

static void read_name(struct token *token, const char *end)
{
    token->end = scan_while(token->at, end, is_name_part);
    bool made_up = read_temporary(token, end);
    for (const char *at = token->at + 1; at < token->end; at++)
        made_up |= is_digit(*at) || (*at >= 'A' && *at <= 'Z' && token->end - token->at >= 6);
    token->kind = made_up ? TOKEN_VALUE : TOKEN_WORD;
}

static bool is_hash(const struct token *token)
{
    return token->end - token->at >= 12 &&
           scan_set(token->at, token->end, "0123456789abcdef") == token->end;
}

/* Reads the token at `token->at`, and sets the label for the next. False at punctuation. */
static bool read_token(struct token *token, const struct row *row, const char *end,
                       enum label *label, const struct circumstances *known)
{
    bool may_be_sign = token->at == row->at || !is_name_part(token->at[-1]);
    if (!is_name_part(*token->at) && !(may_be_sign && is_one_of(token->at, end, "+-")))
        return false;
    if (is_letter(*token->at) && measure_compiler(token, end))
        return true;
    token->end = scan_while(token->at, end, is_name_part);
    if (*label == LABEL_BUILD && is_hash(token)) {
        token->kind = TOKEN_MEASURE;
        return true;
    }
    if (measure_moment(token, end, *label, known))
        return true;
    if (measure_number(token, end, *label, known)) {
        *label = LABEL_NONE;
        return true;
    }
    if (!is_name_part(*token->at))
        return false;
    read_name(token, end);
    /* "Requests/sec: 12" */
    bool per = token->at > row->at && token->at[-1] == '/';
    if (per && is_among(token->at, token->end, LIST("s", "sec", "second")))
        *label = LABEL_RATE;
    else
        *label = label_after(*label, token->at, token->end);
    return true;
}

static const char *add_punctuation(struct row *row, const char *at, const char *end)
{
    row->shape = hash_mix(row->shape, (uint8_t)*at);
    row->outline = hash_mix(row->outline, (uint8_t)*at);
    /* A rule is as long as its table is wide. */
    const char *rule = is_one_of(at, end, "-=") ? scan_set(at, end, (char[]){*at, 0}) : at;
    return rule - at > 3 ? rule : at + 1;
}

static void add_token(struct row *row, struct token token)
{
    token.hash = XXH3_64bits(token.at, (size_t)(token.end - token.at));
    row->shape = hash_mix(row->shape, token.kind == TOKEN_WORD ? token.hash : PLACE_OF_VALUE);
    row->outline = hash_mix(row->outline, PLACE_OF_VALUE);
    row->tokens[row->count++] = token;
}

void row_parse(struct row *row, const char *at, const char *end, const struct circumstances *known)
{
    row->at = at;
    row->shape = 1;
    row->outline = 2;
    row->count = 0;
    enum label label = LABEL_NONE;
    struct token score = find_score(at, end, known);
    while ((at = scan_while(at, end, is_blank)) < end && row->count < ROW_MAX_TOKENS) {
        struct token token = {.at = at};
        bool is_token = read_token(&token, row, end, &label, known);
        if (score.at < (is_token ? token.end : at + 1)) {
            token.end = is_token && token.end > score.end ? token.end : score.end;
            token.end = token.end > at ? token.end : at + 1;
            token.kind = TOKEN_MEASURE;
            is_token = true;
            score = find_score(token.end, end, known);
        }
        if (is_token)
            add_token(row, token);
        else if (is_one_of(at, end, ",;"))
            label = label == LABEL_BUILD ? label : LABEL_NONE;
        at = is_token ? token.end : add_punctuation(row, at, end);
    }
    row->end = at;
}

void row_drop_words(struct row *row)
{
    size_t kept = 0;
    for (size_t i = 0; i < row->count; i++)
        if (row->tokens[i].kind != TOKEN_WORD)
            row->tokens[kept++] = row->tokens[i];
    row->count = kept;
}
