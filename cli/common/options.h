/* Parsing a command line, whose options and operands may come in any order. */
#ifndef CLI_COMMON_OPTIONS_H
#define CLI_COMMON_OPTIONS_H

#include <claret/claret.h>

/* A third value for takes_value, beside false and true. The option takes a value only when it is
 * written as --name=VALUE. */
enum { CLI_MAY_TAKE_VALUE = 2 };

typedef struct cli_option {
    const char *name;   /* "--output"; NULL ends a list */
    const char *alias;  /* "-o", or NULL */
    const char **value; /* gets the value, or the option's name where there is none */
    int takes_value;
} cli_option;

typedef struct cli_syntax {
    const char *help;
    const cli_option *options;
    claret_load_options *load; /* for a command that reads files: gets the options for that */
    bool operands;
} cli_syntax;

/* An option such as -D, which may be given often, and whose value may be joined to it. */
typedef struct cli_list {
    const char *name; /* NULL ends a list */
    claret_strings *values;
} cli_list;

/* Leaves the operands in argv[1] to argv[*argc - 1]. A word with one leading minus sign is an
 * operand unless it is exactly an option, so that an expression or a number may start with one.
 * For --help it prints the help and returns CLI_DONE. */
int cli_parse(int *argc, char **argv, const cli_syntax *syntax);
/* The caller frees each list's items, also after a failure. */
int cli_parse_with_lists(int *argc, char **argv, const cli_syntax *syntax, const cli_list *lists);

#endif
