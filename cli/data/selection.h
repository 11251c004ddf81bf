/* The ends of an operand that pick from a file: FILE:NAME, and FILE[INDEX] after either. */
#ifndef CLI_DATA_SELECTION_H
#define CLI_DATA_SELECTION_H

#include <claret/claret.h>

typedef struct cli_selection {
    char *path;
    const char *name; /* within the same memory as the path; or NULL */
    size_t count;     /* of indices */
    claret_index frames[CLARET_MAX_DIMS];
} cli_selection;

/* A file whose own name has a colon or brackets is taken as it is. Free the path, also after a
 * failure. */
int cli_selection_parse(cli_selection *out, const char *word);

static inline claret_indices cli_selection_frames(const cli_selection *selection)
{
    return (claret_indices){selection->count, selection->frames};
}

#endif
