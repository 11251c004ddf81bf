/* Handles signals so that an interrupted or failed write leaves no half-written file. */
#include "common/signals.h"

#include <claret/interrupt.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

enum { STOP_SIGNALS = 3 };
static const int stop_signals[STOP_SIGNALS] = {SIGINT, SIGTERM, SIGHUP};
static bool ignored[STOP_SIGNALS]; /* from the start, as under nohup */
static atomic_int received;

void cli_prepare_signals(void)
{
    /* A write then fails instead, and a half-written file is removed. */
    signal(SIGPIPE, SIG_IGN);
    /* Not ignored, since Intel's runtime gives it a handler that reports a crash. */
    sigset_t too_large;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &too_large, NULL);
    struct sigaction action;
    for (size_t i = 0; i < STOP_SIGNALS; i++)
        ignored[i] = sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void receive(int number)
{
    received = number;
}

static bool has_received(void *unused)
{
    (void)unused;
    return received;
}

bool cli_is_stopping(void)
{
    return received;
}

/* Without SA_RESTART, so that a write to a full pipe ends too. */
static void handle_with(void (*handler)(int))
{
    for (size_t i = 0; i < STOP_SIGNALS; i++)
        if (!ignored[i])
            sigaction(stop_signals[i], &(struct sigaction){.sa_handler = handler}, NULL);
}

void cli_catch_stop_signals(void)
{
    claret_set_interrupt_check(has_received, NULL);
    handle_with(receive);
}

void cli_obey_stop_signals(void)
{
    handle_with(SIG_DFL);
    claret_set_interrupt_check(NULL, NULL);
    if (received) raise(received);
}
