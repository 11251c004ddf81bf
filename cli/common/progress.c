/* Draws the progress bar on standard error. */
#include "common/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, LABEL_WIDTH = 24, LINE_WIDTH = BAR_WIDTH + LABEL_WIDTH + 8 };

void cli_progress_step(cli_progress *progress, const char *label)
{
    int done = progress->done++;
    if (!isatty(STDERR_FILENO)) return;
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH / progress->total ? '#' : '.';
    fprintf(stderr, "\r[%s] %3d%% %-*.*s", bar, done * 100 / progress->total, LABEL_WIDTH,
            LABEL_WIDTH, label);
}

void cli_progress_clear(const cli_progress *progress)
{
    if (progress->done && isatty(STDERR_FILENO)) fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
}
