/* Where the time went. A queue opened with `profile` times every kernel, transfer and host function
 * by name. CLARET_PROFILE turns that on for every queue, and reports at exit. */
#ifndef CLARET_PROFILE_H
#define CLARET_PROFILE_H

#include <claret/error.h>

CLARET_BEGIN_DECLS

/* What some queues had timed at one moment. It never changes. */
typedef struct claret_profile claret_profile;

typedef struct claret_queues {
    size_t count;
    claret_queue *const *items;
} claret_queues;

#define CLARET_QUEUES(...) CLARET_LIST(claret_queues, claret_queue *, __VA_ARGS__)

/* Waits as claret_queue_finish does, and gives all that was timed since each queue was opened or
 * reset. */
CLARET_CALL claret_profile_take(claret_profile **out, claret_queues queues);
/* Starts the deferred work. Then forgets what was timed, and the commands that are under way. Does
 * not wait. */
CLARET_CALL claret_queue_reset_profile(claret_queue *queue);

CLARET_API claret_profile *claret_profile_retain(claret_profile *profile);
CLARET_API void claret_profile_release(claret_profile *profile);

/* The profile owns both structs, and later releases may append fields. Times are nanoseconds. */
typedef struct claret_profile_info {
    size_t row_count;
    uint64_t calls, total; /* of all rows */
    uint64_t traced;       /* the calls in the trace, which keeps only the latest */
    uint64_t untimed;      /* commands in no row, for which the driver gave no times */
} claret_profile_info;

typedef struct claret_profile_row {
    const char *name;
    uint64_t calls, total, shortest, longest;
    double mean;
} claret_profile_row;

CLARET_API const claret_profile_info *claret_profile_describe(const claret_profile *profile);
/* The largest total comes first. NULL past the end. */
CLARET_API const claret_profile_row *claret_profile_row_at(const claret_profile *profile,
                                                           size_t index);

/* The rows as lines of text. The caller frees it with claret_free. */
CLARET_CALL claret_profile_table(char **out, const claret_profile *profile);
/* Chrome's JSON trace format, which Perfetto opens. A failure leaves any earlier file whole. */
CLARET_CALL claret_profile_save_trace(const char *path, const claret_profile *profile);

CLARET_END_DECLS

#endif
