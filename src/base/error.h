/* Recording failures for the calling thread. */
#ifndef CLR_BASE_ERROR_H
#define CLR_BASE_ERROR_H

#include <claret/error.h>

#define CLR_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/* Marks a function that only failures call, so that the compiler moves it off the hot path. */
#define CLR_COLD __attribute__((cold))

/* Records a failure, and evaluates to `status`. A macro, so that analysers see that it is not zero.
 */
#define clr_fail(status, ...) (clr_error_record(__VA_ARGS__), (claret_status)(status))

/* Returns a failure from the calling function. */
#define CLR_TRY(call)                                                                              \
    do {                                                                                           \
        claret_status tried_ = (call);                                                             \
        if (tried_) return tried_;                                                                 \
    } while (0)

/* Returns a value error when a pointer argument is NULL. */
#define CLR_REQUIRE(argument)                                                                      \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return clr_fail(CLARET_ERROR_VALUE, "%s: %s is NULL", __func__, #argument);            \
    } while (0)

/* Checks an out-pointer and clears it, so that it is NULL after any failure. */
#define CLR_OUTPUT(out)                                                                            \
    do {                                                                                           \
        CLR_REQUIRE(out);                                                                          \
        *(out) = 0;                                                                                \
    } while (0)

/* Replaces the whole detail. The arguments may point into the old message. */
void clr_error_record(const char *format, ...) CLR_PRINTF(1) CLR_COLD;

/* These add to the failure just recorded. */
void clr_error_prefix(const char *format, ...) CLR_PRINTF(1) CLR_COLD;
void clr_error_append(const char *format, ...) CLR_PRINTF(1);
void clr_error_set_opencl_code(int code);
void clr_error_set_errno(int number);
void clr_error_set_offset(int64_t offset);
void clr_error_set_log(const char *log, const char *source);

/* A message has a fixed size, so that running out of memory can still be reported. */
enum { CLR_MESSAGE_SIZE = 2048 };

typedef struct clr_error_detail {
    int opencl_code, system_code;
    bool has_offset, has_log;
    int64_t offset;
    char message[CLR_MESSAGE_SIZE];
} clr_error_detail;

/* Save and restore the error around steps that may fail and be retried, so that a call which
 * succeeds in the end leaves the thread's last error as it was. */
void clr_error_save(clr_error_detail *saved);
void clr_error_restore(const clr_error_detail *saved);

#endif
