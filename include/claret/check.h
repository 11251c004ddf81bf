/* Checks a driver against known answers.
 *
 * On a driver whose version has not been tested with Claret, each pattern of kernels runs its check
 * once, before its first use. If its usual shape is wrong it takes another, and if all are, it
 * fails with CLARET_ERROR_DRIVER. The verdict is kept in the program cache. */
#ifndef CLARET_CHECK_H
#define CLARET_CHECK_H

#include <claret/queue.h>

CLARET_BEGIN_DECLS

typedef struct claret_check_options {
    size_t size;
    const char *shape; /* one that claret_check_shape gives; default: the device's usual one */
    int64_t elements;  /* from 1 to 2^26; default: 2^22 */
} claret_check_options;

/* The patterns, such as "sort", and the shapes that a device may run, the usual one first. These
 * give NULL past the end. */
CLARET_API const char *claret_check_name(size_t index);
CLARET_API const char *claret_check_shape(const claret_device *device, size_t index);

/* Whether the driver's version is one that Claret's tests have passed on. */
CLARET_API bool claret_driver_is_tested(const claret_device *device);

/* Runs one pattern on the queue's device, beside the queue's own work, and waits. A wrong answer is
 * CLARET_ERROR_DRIVER, with the first difference in the message. */
CLARET_CALL claret_check(claret_queue *queue, const char *pattern,
                         const claret_check_options *options);

CLARET_END_DECLS

#endif
