/* Statuses, and the detail of the calling thread's last failure. */
#ifndef CLARET_ERROR_H
#define CLARET_ERROR_H

#include <claret/common.h>

CLARET_BEGIN_DECLS

typedef enum claret_status {
    CLARET_OK = 0,
    CLARET_ERROR_VALUE = 1,        /* an argument has a wrong value or shape */
    CLARET_ERROR_TYPE = 2,         /* the operation does not exist for these dtypes */
    CLARET_ERROR_INDEX = 3,        /* an index or an axis is out of range */
    CLARET_ERROR_OVERFLOW = 4,     /* a plain integer does not fit the dtype */
    CLARET_ERROR_SYNTAX = 5,       /* expression text cannot be parsed */
    CLARET_ERROR_NAME = 6,         /* nothing has this name */
    CLARET_ERROR_LIMIT = 7,        /* past one of the library's stated limits */
    CLARET_ERROR_MEMORY = 8,       /* host or device memory is short; release some and retry */
    CLARET_ERROR_NO_DEVICE = 9,    /* no OpenCL, or no device that matches */
    CLARET_ERROR_UNSUPPORTED = 10, /* this device, or this build, cannot do it */
    CLARET_ERROR_BUILD = 11,       /* device code did not compile; see claret_error_log */
    CLARET_ERROR_IO = 12,          /* a file cannot be read or written */
    CLARET_ERROR_FORMAT = 13,      /* a file's content is damaged or ambiguous */
    CLARET_ERROR_DRIVER = 14,      /* OpenCL failed; see claret_error_opencl_code */
    CLARET_ERROR_INTERRUPTED = 15, /* a wait was ended early; see interrupt.h */
    CLARET_ERROR_CALLER = 16,      /* for a callback or a user event: a reason of its own */
    CLARET_ERROR_LINALG = 17       /* a matrix is singular, indefinite or otherwise unfit */
} claret_status;

/* A short name, such as "index error". */
CLARET_API const char *claret_status_name(claret_status status);

/* Each of these describes this thread's last failure, and stays valid until its next. */

/* The cause and the values involved. Never NULL. */
CLARET_API const char *claret_error_message(void);
/* The compiler's whole log after a failed build, otherwise "". */
CLARET_API const char *claret_error_log(void);
/* The whole text that the compiler was given in that build, otherwise "". */
CLARET_API const char *claret_error_source(void);
/* The driver's error code, or 0. */
CLARET_API int claret_error_opencl_code(void);
/* The system's errno after a file error, or 0. */
CLARET_API int claret_error_errno(void);
/* The byte offset of the fault in an expression's text, or -1. */
CLARET_API int64_t claret_error_offset(void);

/* For callbacks: records `message` as this thread's last failure, and returns `status`. */
CLARET_API claret_status claret_error_set(claret_status status, const char *message);

CLARET_END_DECLS

#endif
