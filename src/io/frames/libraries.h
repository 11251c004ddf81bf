/* Finds libtiff, libhdf5 and its filters at run time: the system's, or those that pip installs. */
#ifndef CLR_IO_FRAMES_LIBRARIES_H
#define CLR_IO_FRAMES_LIBRARIES_H

#include "base/error.h"

#include <pthread.h>

/* Loads a second copy of an open library, whose variables no one else in the process shares. Where
 * that cannot be done it gives the library itself. */
void *clr_library_isolate(void *handle);

typedef struct clr_library_symbol {
    const char *names; /* parted by spaces; the first that the library has is taken */
    size_t offset;     /* of its pointer in the table */
    bool is_optional;
} clr_library_symbol;

typedef struct clr_library {
    const char *title, *variable; /* "libtiff", and the environment variable with its path */
    const char *candidates, *advice;
    const clr_library_symbol *symbols;
    size_t symbol_count;
    void *table;
    void *(*isolate)(void *handle); /* optional; runs before the symbols are looked up */
    claret_status (*prepare)(void); /* runs after that */
    pthread_mutex_t lock;
    bool is_ready;
} clr_library;

/* Fills the table at first use. A failure says what to install, and the next call tries again. */
CLARET_MUST_USE claret_status clr_library_load(clr_library *library);

#endif
