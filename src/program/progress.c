/* Shows a line on the terminal during a long build. The driver's compiler blocks its caller, so a
 * thread that lasts as long as the build writes the line. */
#include "program/progress.h"

#include "base/clock.h"
#include "runtime/worker.h"

#include <claret/program.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { QUIET_SECONDS = 2, LONGEST_LINE = 64 };

static atomic_bool is_wanted;
static atomic_bool is_line_taken; /* Builds may overlap, and there is one line for all. */

void claret_set_build_progress(bool shown)
{
    is_wanted = shown;
}

/* Backspaces keep whatever the program has already written on this line of the terminal. This goes
 * round stdio, whose lock the building thread may hold. Gives the length that is now shown. */
static size_t replace_line(size_t shown, const char *line)
{
    char bytes[4 * LONGEST_LINE];
    memset(bytes, '\b', 3 * shown);
    memset(bytes + shown, ' ', shown);
    size_t length = (size_t)snprintf(bytes + 3 * shown, LONGEST_LINE, "%s", line);
    return write(STDERR_FILENO, bytes, 3 * shown + length) < 0 ? 0 : length;
}

/* A job in the background would write over what its user is typing. */
static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static bool lasts_for(clr_progress *progress, int seconds)
{
    pthread_mutex_lock(&progress->lock);
    for (bool has_time = true; has_time && !progress->has_ended;)
        has_time =
            clr_condition_wait_until(&progress->ended, &progress->lock, progress->began + seconds);
    bool lasts = !progress->has_ended;
    pthread_mutex_unlock(&progress->lock);
    return lasts;
}

static void *show_progress(void *progress)
{
    bool has_line = false;
    size_t shown = 0;
    for (int seconds = QUIET_SECONDS; lasts_for(progress, seconds); seconds++) {
        if (is_in_background()) continue;
        has_line = has_line || !atomic_exchange(&is_line_taken, true);
        char line[LONGEST_LINE];
        snprintf(line, sizeof line, "claret: compiling kernels (%d s)", seconds);
        if (has_line) shown = replace_line(shown, line);
    }
    if (shown) replace_line(shown, "");
    if (has_line) is_line_taken = false;
    return NULL;
}

static void destroy_progress(clr_progress *progress)
{
    pthread_cond_destroy(&progress->ended);
    pthread_mutex_destroy(&progress->lock);
}

void clr_progress_begin(clr_progress *progress)
{
    *progress = (clr_progress){.began = clr_seconds()};
    if (!is_wanted || !isatty(STDERR_FILENO)) return;
    pthread_mutex_init(&progress->lock, NULL);
    clr_condition_init(&progress->ended);
    /* Without a thread the build goes on in silence. */
    progress->has_thread = clr_thread_start(&progress->thread, show_progress, progress);
    if (!progress->has_thread) destroy_progress(progress);
}

void clr_progress_end(clr_progress *progress)
{
    if (!progress->has_thread) return;
    pthread_mutex_lock(&progress->lock);
    progress->has_ended = true;
    pthread_cond_signal(&progress->ended);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->thread, NULL);
    destroy_progress(progress);
}
