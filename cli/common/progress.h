/* A progress bar on standard error, shown only when that is a terminal. */
#ifndef CLI_COMMON_PROGRESS_H
#define CLI_COMMON_PROGRESS_H

typedef struct cli_progress {
    int total, done;
} cli_progress;

/* Shows that the next step has begun. */
void cli_progress_step(cli_progress *progress, const char *label);
/* Erases the bar. Call it before any other output. */
void cli_progress_clear(const cli_progress *progress);

#endif
