/* Scans the text of `claret eval` for the names that it reads before it assigns them. */
#include "data/uses.h"

#include "common/report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct walker {
    const char *start, *at;
    int depth;
    bool fresh;                 /* no token of this statement has been seen */
    const char *targets, *sign; /* the names that this statement makes, and the = after them */
    cli_uses *uses, made;
} walker;

size_t cli_name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

static bool has(const cli_uses *set, const char *name)
{
    size_t length = cli_name_length(name);
    for (size_t i = 0; i < set->count; i++)
        if (strncmp(set->names[i], name, length) == 0 && !set->names[i][length]) return true;
    return false;
}

static int add_use(cli_uses *set, const char *name)
{
    if (has(set, name)) return CLI_OK;
    char **names = realloc(set->names, (set->count + 1) * sizeof *names);
    if (!names) return cli_out_of_memory();
    set->names = names;
    names[set->count] = strndup(name, cli_name_length(name));
    return names[set->count++] ? CLI_OK : cli_out_of_memory();
}

/* The = that follows a list of names, or NULL. */
static const char *find_sign(const char *at)
{
    for (size_t length; (length = cli_name_length(at));) {
        at += length + strspn(at + length, " \t");
        if (*at != ',') break;
        at += 1 + strspn(at + 1, " \t");
    }
    return at[0] == '=' && at[1] != '=' ? at : NULL;
}

static int take_targets(walker *text)
{
    for (const char *at = text->targets; text->sign && at < text->sign;) {
        CLI_TRY(add_use(&text->made, at));
        at += cli_name_length(at);
        at += strspn(at, ", \t");
    }
    text->sign = NULL;
    return CLI_OK;
}

static int take_name(walker *text)
{
    const char *name = text->at;
    text->at += cli_name_length(name);
    const char *next = text->at + strspn(text->at, " \t");
    if (text->fresh) text->sign = find_sign(text->targets = name);
    bool assigned = (text->sign && name < text->sign) || (next[0] == '=' && next[1] != '=');
    bool attribute = name > text->start && name[-1] == '.';
    if (assigned || attribute || *next == '(' || has(&text->made, name)) return CLI_OK;
    return add_use(text->uses, name);
}

/* Anything but a name. A number takes its letters with it, as in 1e3 and 2j. */
static void take_other(walker *text)
{
    const char *at = text->at;
    size_t length = 1;
    if (isdigit((unsigned char)*at)) {
        while (isalnum((unsigned char)at[length]) || at[length] == '.' || at[length] == '_')
            length++;
    } else if (*at == '\'' || *at == '"') {
        const char *closer = strchr(at + 1, *at);
        if (closer) length = (size_t)(closer - at) + 1;
    } else if (strchr("<>=!", *at) && (at[1] == '=' || at[1] == *at)) {
        length = 2; /* a comparison, or a shift */
    } else if (*at == '=' && !text->depth) {
        text->uses->ends_with_value = false;
    }
    text->depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    text->at += length;
}

static int step(walker *text)
{
    char c = *text->at;
    if (c == '#' || c == '\\') { /* a comment, or a line that goes on */
        text->at += strcspn(text->at, "\n");
        text->at += c == '\\' && *text->at;
    } else if ((c == '\n' || c == ';') && !text->depth) {
        CLI_TRY(take_targets(text));
        text->at++;
        text->fresh = true;
    } else if (isspace((unsigned char)c)) {
        text->at++;
    } else {
        if (text->fresh) text->uses->ends_with_value = true;
        if (cli_name_length(text->at))
            CLI_TRY(take_name(text));
        else
            take_other(text);
        text->fresh = false;
    }
    return CLI_OK;
}

int cli_uses_find(cli_uses *uses, const char *text)
{
    *uses = (cli_uses){0};
    walker state = {.start = text, .at = text, .fresh = true, .uses = uses};
    int status = CLI_OK;
    while (*state.at && !status)
        status = step(&state);
    cli_uses_free(&state.made);
    return status;
}

void cli_uses_free(cli_uses *uses)
{
    for (size_t i = 0; i < uses->count; i++)
        free(uses->names[i]);
    free(uses->names);
}
