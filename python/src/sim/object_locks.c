#include "sim/object_locks.h"

#include <time.h>

/* On the heap, since a daemon thread loses its stack at exit without giving its claims up. */
typedef struct py_claimant {
    const claret_context *context;
    const claret_table *table; /* NULL for all */
    unsigned long thread;
    bool is_suspended;
    uint64_t long_waits; /* how often its thread has been seen in one */
    struct py_claimant *next;
} claimant;

static claimant *claims; /* the latest first */

_Thread_local bool py_holds_up_a_queue;

static const claimant *rival_of(const claimant *wanted, bool on_own_thread)
{
    for (const claimant *claim = claims; claim; claim = claim->next)
        if (claim->context == wanted->context && !claim->is_suspended &&
            (claim->thread == wanted->thread) == on_own_thread &&
            (!claim->table || !wanted->table || claim->table == wanted->table))
            return claim;
    return NULL;
}

static void let_others_run(void)
{
    PyThreadState *thread = PyEval_SaveThread();
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    PyEval_RestoreThread(thread);
}

static void give_up(void *claim)
{
    claimant **link = &claims;
    while (*link != claim)
        link = &(*link)->next;
    *link = (*link)->next;
    free(claim);
}

static const claret_table *only_table(py_call *call)
{
    if (!call->count || !py_is(&py_table_kind, ARG(0))) return NULL;
    for (size_t i = 1; i < call->count; i++)
        if (ARG(i) && py_is(&py_table_kind, ARG(i))) return NULL;
    return ((py_counted *)ARG(0))->handle;
}

static bool wait_for_turn(py_call *call, const claimant *wanted)
{
    const claimant *rival = rival_of(wanted, false);
    for (uint64_t seen = rival ? rival->long_waits : 0; rival; rival = rival_of(wanted, false)) {
        if (!Py_IsInitialized())
            return py_fail(call, PyExc_RuntimeError,
                           "another thread was using this when Python began to exit");
        if (py_holds_up_a_queue && rival->long_waits > seen)
            return py_fail(call, PyExc_RuntimeError,
                           "a queue's host function cannot wait for a table, workspace or plan "
                           "that another thread is using while it waits for the device");
        let_others_run();
        if (PyErr_CheckSignals() < 0) return py_no_error(call);
    }
    return true;
}

bool py_claim(py_call *call, bool changes)
{
    if (call->failed) return false;
    claimant wanted = {claret_queue_context(call->queue), only_table(call),
                       PyThread_get_thread_ident(), .next = NULL};
    if (!wait_for_turn(call, &wanted)) return false;
    if (changes && rival_of(&wanted, true))
        return py_fail(call, PyExc_RuntimeError,
                       "tables, workspaces and plans cannot change within a call on one of them");
    claimant *claim = malloc(sizeof *claim);
    if (!claim) return py_fail(call, PyExc_MemoryError, "the host is out of memory");
    wanted.next = claims;
    *(claims = claim) = wanted;
    return py_hold(call, give_up, claim);
}

claimant *py_suspend_claim(void)
{
    claimant *claim = claims;
    while (claim->thread != PyThread_get_thread_ident())
        claim = claim->next;
    claim->is_suspended = true;
    return claim;
}

void py_resume_claim(claimant *claim)
{
    while (rival_of(claim, false))
        let_others_run();
    claim->is_suspended = false;
}

void py_note_long_wait(void)
{
    for (claimant *claim = claims; claim; claim = claim->next)
        claim->long_waits += claim->thread == PyThread_get_thread_ident();
}

void py_forget_claims_of_others(void)
{
    for (claimant **link = &claims; *link;)
        if ((*link)->thread == PyThread_get_thread_ident())
            link = &(*link)->next;
        else
            *link = (*link)->next;
}
