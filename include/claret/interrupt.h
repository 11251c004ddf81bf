/* Ending a long wait early, as for Ctrl-C, and ending the process. */
#ifndef CLARET_INTERRUPT_H
#define CLARET_INTERRUPT_H

#include <claret/error.h>

CLARET_BEGIN_DECLS

/* Runs about every 50 ms on a thread that waits for queued work or saves arrays, with no lock held,
 * and may call the library. Shorter waits never run it, and nor do those in callbacks and host
 * functions.
 *
 * When it returns true, the wait returns CLARET_ERROR_INTERRUPTED, and the queued work goes on. A
 * transfer that is interrupted has changed no memory on either side, and never will. */
typedef bool claret_interrupt_check(void *user);

/* For the whole process; NULL removes it. A wait that has begun keeps the check it began with. */
CLARET_API void claret_set_interrupt_check(claret_interrupt_check *check, void *user);

/* Says that this thread will end the process, by exit or a return from main, so that it first waits
 * for kernels which a driver is still compiling. The main thread needs this only if another thread
 * loaded the library. */
CLARET_API void claret_prepare_exit(void);

CLARET_END_DECLS

#endif
