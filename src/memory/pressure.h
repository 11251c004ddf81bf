/* Making room when memory is short. */
#ifndef CLR_MEMORY_PRESSURE_H
#define CLR_MEMORY_PRESSURE_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

/* Fails with a memory error when memory is short, and may then be repeated. */
typedef claret_status clr_attempt(void *details);

/* Call it after a failed attempt. It empties every pool, then retries while freed memory comes
 * back. */
CLARET_MUST_USE claret_status clr_retry_with_room(clr_attempt *attempt, void *details);
/* One attempt, and the retries if it needs them. Success leaves the thread's last error alone. */
CLARET_MUST_USE claret_status clr_attempt_with_room(clr_attempt *attempt, void *details);

/* Call it before filling that much host memory, since under a cgroup malloc succeeds and the
 * process is killed. Some is left over, since a CPU driver may be compiling meanwhile. Small
 * amounts
 * pass unchecked. */
CLARET_MUST_USE claret_status clr_make_host_room(uint64_t bytes, const char *what);
/* The same for what a driver is about to take in small pieces, with nothing left over. */
CLARET_MUST_USE claret_status clr_make_driver_room(uint64_t bytes, const char *what);
/* Whether it could take that much now. It frees nothing, so it may be called under any lock. */
bool clr_driver_has_room(uint64_t bytes);
/* For a driver that takes the bytes in one piece, where the heap's free memory is no help. */
CLARET_MUST_USE claret_status clr_check_room_in_one_piece(uint64_t bytes, const char *what);

/* What a CPU driver takes to compile a kernel's machine code, at a first launch. */
enum { CLR_FIRST_LAUNCH_BYTES = 32 << 20 };

/* Zeroed memory for an array's worth of data, after clr_make_host_room. NULL when it fails. */
void *clr_alloc_with_room(size_t count, size_t size, const char *what);

/* A later layer's way of freeing memory that is slow to make again. */
extern _Atomic(void (*)(void)) clr_last_resort;

#endif
