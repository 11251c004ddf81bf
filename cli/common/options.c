/* Parses a command line against a command's table of options, and adds the options for reading
 * files. */
#include "common/options.h"

#include "common/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char load_help[] =
    "\n"
    "Options for reading; all but --limit are for text tables:\n"
    "  --columns A,B,...    name the columns, instead of the header; 'q,I,,' skips two\n"
    "  --lines FIRST:LAST   read only these lines, counted from 1; either may be left out\n"
    "  --separator WHICH    space, tab, ',', ';' or '|' (default: found from the rows)\n"
    "  --decimal MARK       '.' or ',' (default: found from the rows)\n"
    "  --missing            read empty and NA cells as NaN\n"
    "  --comments MARKS     what starts a comment, such as '#', or none (default: # % ! //)\n"
    "  --dtype TYPE         such as float32 or int64 (default: float64)\n"
    "  --limit MIB          the largest file or unpacked array (default: half the memory)\n";

typedef struct load_words {
    const char *lines, *separator, *decimal, *missing, *dtype, *limit;
} load_words;

/* Reads the digits up to `stop`. No digits at all read as zero. */
static bool read_count(size_t *count, const char *text, char stop)
{
    size_t digits = strspn(text, "0123456789");
    errno = 0;
    *count = digits ? strtoull(text, NULL, 10) : 0;
    return text[digits] == stop && !errno && (*count || !digits);
}

static int read_lines(claret_load_options *load, const char *range)
{
    const char *colon = strchr(range, ':');
    if (colon && read_count(&load->first_line, range, ':') &&
        read_count(&load->last_line, colon + 1, '\0'))
        return CLI_OK;
    return cli_misuse("--lines takes FIRST:LAST, counted from 1, such as 5:100 or 5:; not '%s'",
                      range);
}

static int read_mark(char *mark, const char *word, const char *option)
{
    if (strcmp(word, "space") == 0) word = " ";
    if (strcmp(word, "tab") == 0 || strcmp(word, "\\t") == 0) word = "\t";
    if (strlen(word) != 1) return cli_misuse("%s takes one character, not '%s'", option, word);
    *mark = *word;
    return CLI_OK;
}

static int read_limit(claret_load_options *load, const char *word)
{
    size_t mebibytes;
    if (!read_count(&mebibytes, word, '\0') || !mebibytes || mebibytes > UINT64_MAX >> 20)
        return cli_misuse("--limit takes a number of mebibytes, not '%s'", word);
    load->limit = (uint64_t)mebibytes << 20;
    return CLI_OK;
}

static int read_load_words(claret_load_options *load, const load_words *words)
{
    load->size = sizeof *load;
    load->missing = words->missing != NULL;
    if (load->comments && strcmp(load->comments, "none") == 0) load->comments = "";
    if (words->lines) CLI_TRY(read_lines(load, words->lines));
    if (words->separator) CLI_TRY(read_mark(&load->separator, words->separator, "--separator"));
    if (words->decimal) CLI_TRY(read_mark(&load->decimal, words->decimal, "--decimal"));
    if (words->limit) CLI_TRY(read_limit(load, words->limit));
    if (words->dtype && cli_check(claret_dtype_find(&load->dtype, words->dtype))) return CLI_USAGE;
    return CLI_OK;
}

static const cli_option *find_option(const cli_option *options, const char *word)
{
    size_t length = strcspn(word, "=");
    for (; options && options->name; options++)
        if ((strlen(options->name) == length && strncmp(options->name, word, length) == 0) ||
            (options->alias && strcmp(options->alias, word) == 0))
            return options;
    return NULL;
}

/* Moves `*at` past a value that is the next word. */
static int take_option(int *at, int argc, char **argv, const cli_option *option)
{
    const char *equals = strchr(argv[*at], '=');
    if (*option->value) return cli_misuse("%s is given twice", option->name);
    if (!option->takes_value || (option->takes_value == CLI_MAY_TAKE_VALUE && !equals)) {
        *option->value = option->name;
        return equals ? cli_misuse("%s takes no value", option->name) : CLI_OK;
    }
    if (!equals && *at + 1 == argc) return cli_misuse("%s needs a value", argv[*at]);
    *option->value = equals ? equals + 1 : argv[++*at];
    return CLI_OK;
}

/* Finds -D in "-D" and "-DN=1", and --new in "--new" and "--new=y". */
static const cli_list *find_list(const cli_list *lists, const char *word)
{
    for (; lists && lists->name; lists++) {
        size_t length = strlen(lists->name);
        if (strncmp(lists->name, word, length) == 0 &&
            (length == 2 || !word[length] || word[length] == '='))
            return lists;
    }
    return NULL;
}

static int take_list_item(int *at, int argc, char **argv, const cli_list *list)
{
    const char *value = argv[*at] + strlen(list->name);
    if (!*value && *at + 1 == argc) return cli_misuse("%s needs a value", list->name);
    value = *value ? value + (list->name[1] == '-') : argv[++*at];
    claret_strings *values = list->values;
    if (!values->items) values->items = calloc((size_t)argc, sizeof(char *));
    if (!values->items) return cli_out_of_memory();
    ((const char **)values->items)[values->count++] = value;
    return CLI_OK;
}

static int show_help(const cli_syntax *syntax)
{
    printf("%s%s", syntax->help, syntax->load ? load_help : "");
    return CLI_DONE;
}

static int sort_words(int *argc, char **argv, const cli_syntax *syntax, const cli_option *more,
                      const cli_list *lists)
{
    int kept = 1;
    bool options_ended = false;
    for (int at = 1; at < *argc; at++) {
        char *word = argv[at];
        const cli_option *option = find_option(syntax->options, word);
        if (!option) option = find_option(more, word);
        if (!options_ended && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0))
            return show_help(syntax);
        if (!options_ended && option)
            CLI_TRY(take_option(&at, *argc, argv, option));
        else if (!options_ended && find_list(lists, word))
            CLI_TRY(take_list_item(&at, *argc, argv, find_list(lists, word)));
        else if (!options_ended && strcmp(word, "--") == 0)
            options_ended = true;
        else if (syntax->operands && (options_ended || strncmp(word, "--", 2) != 0))
            argv[kept++] = word;
        else
            return cli_misuse("%s does not take '%s'; see 'claret %s --help'", *argv, word, *argv);
    }
    *argc = kept;
    return CLI_OK;
}

int cli_parse(int *argc, char **argv, const cli_syntax *syntax)
{
    return cli_parse_with_lists(argc, argv, syntax, NULL);
}

int cli_parse_with_lists(int *argc, char **argv, const cli_syntax *syntax, const cli_list *lists)
{
    if (!syntax->load) return sort_words(argc, argv, syntax, NULL, lists);
    load_words words = {0};
    const cli_option load_options[] = {
        {"--columns", NULL, &syntax->load->columns, true},
        {"--lines", NULL, &words.lines, true},
        {"--separator", NULL, &words.separator, true},
        {"--decimal", NULL, &words.decimal, true},
        {"--missing", NULL, &words.missing, false},
        {"--comments", NULL, &syntax->load->comments, true},
        {"--dtype", NULL, &words.dtype, true},
        {"--limit", NULL, &words.limit, true},
        {0},
    };
    CLI_TRY(sort_words(argc, argv, syntax, load_options, lists));
    return read_load_words(syntax->load, &words);
}
