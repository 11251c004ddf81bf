/* Retrying an allocation after ever dearer ways of freeing memory: the pools, the caller's handler,
 * and last of all what is slow to make again. */
#include "memory/pressure.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/host_memory.h"
#include "memory/pool.h"
#include "runtime/deferral.h"
#include "runtime/wait.h"

#include <inttypes.h>

enum { PATIENCE_SECONDS = 10 }; /* for queued work to let go of freed memory */

_Atomic(void (*)(void)) clr_last_resort;

static struct {
    pthread_mutex_t lock;
    claret_shortage_handler *function;
    void *user;
} handler = {.lock = PTHREAD_MUTEX_INITIALIZER};

void claret_set_shortage_handler(claret_shortage_handler *function, void *user)
{
    if (clr_forked) return;
    pthread_mutex_lock(&handler.lock);
    handler.function = function;
    handler.user = user;
    pthread_mutex_unlock(&handler.lock);
}

static void ask_caller(void)
{
    static _Thread_local bool is_asking;
    pthread_mutex_lock(&handler.lock);
    claret_shortage_handler *function = handler.function;
    void *user = handler.user;
    pthread_mutex_unlock(&handler.lock);
    if (!function || is_asking || clr_skips_handlers) return;
    is_asking = true;
    function(user);
    is_asking = false;
}

static claret_status retry_until(double deadline, clr_attempt *attempt, void *details)
{
    for (;; clr_sleep_briefly()) {
        clr_pools_free_held(); /* each time, for what other threads release meanwhile */
        bool late = clr_seconds() > deadline;
        if (late) clr_blocks_stop_expecting();
        bool more_may_return = !late && clr_blocks_are_returning();
        if (!more_may_return) clr_heap_trim();
        claret_status status = attempt(details);
        if (status != CLARET_ERROR_MEMORY || !more_may_return) return status;
    }
}

claret_status clr_retry_with_room(clr_attempt *attempt, void *details)
{
    void (*const dearer_steps[])(void) = {ask_caller, clr_last_resort};
    clr_run_all_pending(NULL); /* Pending work keeps the arrays that it reads. */
    claret_status status = retry_until(clr_seconds() + PATIENCE_SECONDS, attempt, details);
    for (size_t i = 0; i < CLR_COUNT(dearer_steps) && status == CLARET_ERROR_MEMORY; i++) {
        if (!dearer_steps[i]) continue;
        dearer_steps[i]();
        status = retry_until(clr_seconds() + PATIENCE_SECONDS, attempt, details);
    }
    return status;
}

claret_status clr_attempt_with_room(clr_attempt *attempt, void *details)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    claret_status status = attempt(details);
    if (status == CLARET_ERROR_MEMORY) status = clr_retry_with_room(attempt, details);
    if (!status) clr_error_restore(&earlier);
    return status;
}

typedef struct host_need {
    uint64_t bytes;
    const char *what;
    uint64_t spare; /* bytes that must be left */
} host_need;

static claret_status fail_without_room(const host_need *need, const clr_host_room *room)
{
    return clr_fail(
        CLARET_ERROR_MEMORY,
        "out of host memory: %" PRIu64 " bytes are needed for %s, and %s leaves %" PRIu64,
        need->bytes, need->what, room->limit, room->bytes - CLR_MIN(room->bytes, need->spare));
}

static bool need_fits(const host_need *need, const clr_host_room *room)
{
    uint64_t bytes = CLR_MAX(need->bytes + need->spare, need->bytes);
    return bytes <= room->bytes || bytes <= clr_room_for_malloc(room);
}

static claret_status check_host_room(void *details)
{
    clr_host_room room = clr_host_room_read("");
    return need_fits(details, &room) ? CLARET_OK : fail_without_room(details, &room);
}

static claret_status make_room_for_need(host_need need)
{
    enum { CHECKED_FROM = 8 << 20 };
    if (need.bytes < CHECKED_FROM) return CLARET_OK;
    return clr_forked ? check_host_room(&need) : clr_attempt_with_room(check_host_room, &need);
}

claret_status clr_make_host_room(uint64_t bytes, const char *what)
{
    return make_room_for_need((host_need){bytes, what, .spare = CLR_FIRST_LAUNCH_BYTES});
}

claret_status clr_make_driver_room(uint64_t bytes, const char *what)
{
    return make_room_for_need((host_need){bytes, what, .spare = 0});
}

bool clr_driver_has_room(uint64_t bytes)
{
    clr_host_room room = clr_host_room_read("");
    return need_fits(&(host_need){.bytes = bytes}, &room);
}

claret_status clr_check_room_in_one_piece(uint64_t bytes, const char *what)
{
    clr_host_room room = clr_host_room_read("");
    return bytes <= room.bytes ? CLARET_OK : fail_without_room(&(host_need){bytes, what, 0}, &room);
}

void *clr_alloc_with_room(size_t count, size_t size, const char *what)
{
    if (clr_make_host_room((uint64_t)count * size, what)) return NULL;
    void *memory = clr_alloc_zeroed(count, size);
    if (memory) clr_pages_prefer_huge(memory, count * size);
    return memory;
}

claret_status claret_host_make_room(uint64_t bytes)
{
    return clr_make_host_room(bytes, "the caller's data");
}
