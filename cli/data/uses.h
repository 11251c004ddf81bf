/* The names that a text reads, so that only those are loaded and only those can clash. */
#ifndef CLI_DATA_USES_H
#define CLI_DATA_USES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct cli_uses {
    char **names; /* each once; not functions, attributes, or names assigned before they are read */
    size_t count;
    bool ends_with_value; /* the last statement is a bare expression */
} cli_uses;

/* Any text will do; its faults are for claret_eval to find. Free the result, also after a failure.
 */
int cli_uses_find(cli_uses *uses, const char *text);
void cli_uses_free(cli_uses *uses);

/* The length of the identifier that starts the text, or 0. */
size_t cli_name_length(const char *text);

#endif
