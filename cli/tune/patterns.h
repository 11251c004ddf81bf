/* What `claret tune` tries: for each pattern, workloads, and values for parameters. */
#ifndef CLI_TUNE_PATTERNS_H
#define CLI_TUNE_PATTERNS_H

#include <stdbool.h>

enum { TUNE_MOST_ROWS = 5, TUNE_MOST_PARAMETERS = 6, TUNE_MOST_VALUES = 6 };

/* Each list ends at its first zero, or when it is full. */
typedef struct tune_parameter {
    const char *name;
    int gpu[TUNE_MOST_VALUES], cpu[TUNE_MOST_VALUES]; /* none where that shape does not use it */
} tune_parameter;

typedef struct tune_pattern {
    const char *name;
    const char *rows[TUNE_MOST_ROWS]; /* only the last may take keys */
    tune_parameter parameters[TUNE_MOST_PARAMETERS];
    const char *cpu_rows[TUNE_MOST_ROWS]; /* in place of `rows`, where a CPU's would feel nothing */
} tune_pattern;

/* Ends with a pattern that has no name. No parameter is in two of them. */
extern const tune_pattern tune_patterns[];

#endif
