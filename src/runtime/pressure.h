/* Making room when memory is short. */
#ifndef CLR_RUNTIME_PRESSURE_H
#define CLR_RUNTIME_PRESSURE_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

/* Fails with a memory error when memory is short, and may then be repeated. */
typedef claret_status clr_attempt(void *details);

/* After a failed attempt: empties every pool, then retries while freed memory comes back. */
CLARET_MUST_USE claret_status clr_retry_with_room(clr_attempt *attempt, void *details);
/* One attempt, and the retries if it needs them. Success leaves the thread's last error alone. */
CLARET_MUST_USE claret_status clr_attempt_with_room(clr_attempt *attempt, void *details);

/* Before filling that much host memory: under a cgroup, malloc succeeds and the process is killed.
 * Small amounts pass unchecked. */
CLARET_MUST_USE claret_status clr_make_host_room(uint64_t bytes, const char *what);

/* Zeroed memory for an array's worth of data, after that. NULL when it fails. */
void *clr_alloc_with_room(size_t count, size_t size, const char *what);

/* A later layer's way of freeing memory that is slow to make again. */
extern _Atomic(void (*)(void)) clr_last_resort;

#endif
