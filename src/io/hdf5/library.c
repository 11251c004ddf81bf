/* Opens libhdf5 on first use, lets one thread into it at a time, and turns its errors into ours. */
#include "io/hdf5/library.h"

#include "base/alloc.h"
#include "io/frames/libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static clr_hdf5_functions table;
const clr_hdf5_functions *const clr_h5 = &table;

static bool is_own_copy;

/* h5py may be using the same library on another thread, under a lock that C cannot take. A copy
 * shares nothing with it. But if the program itself is linked with HDF5, a copy's inner calls would
 * go to the program's, and then it is for the program to keep its threads apart. */
static void *isolate_hdf5(void *handle)
{
    void *copy = dlsym(RTLD_DEFAULT, "H5open") ? handle : clr_library_isolate(handle);
    is_own_copy = copy != handle;
    return copy;
}

static claret_status prepare_hdf5(void)
{
    /* Every write has ended by then, and a thread may still be reading ahead. */
    if (is_own_copy) table.dont_atexit();
    return table.open() < 0 ? clr_fail(CLARET_ERROR_UNSUPPORTED, "it does not start") : CLARET_OK;
}

#define AT(field) offsetof(clr_hdf5_functions, field)
static const clr_library_symbol symbols[] = {
    {"H5Lvisit2 H5Lvisit", AT(Lvisit), false},
    {"H5Oget_info3 H5Oget_info2", AT(Oget_info), false},
    {"H5Dread_chunk2 H5Dread_chunk", AT(Dread_chunk), false},
    {"H5Tcomplex_create", AT(Tcomplex_create), true},
#define X(result, name, parameters) {"H5" #name, AT(name), false},
    CLR_H5_FUNCTIONS(X)
#undef X
#define X(name) {"H5" #name "_g", AT(name), false},
        CLR_H5_CONSTANTS(X)
#undef X
};

/* The newest come first, since they read the most. */
static clr_library library = {
    .title = "libhdf5 1.10.3 or later",
    .variable = "CLARET_HDF5",
    .candidates = "h5py.libs/libhdf5-*.so* libhdf5_serial.so.320 libhdf5.so.320 "
                  "libhdf5_serial.so.310 libhdf5.so.310 libhdf5_serial.so.200 libhdf5.so.200 "
                  "libhdf5_serial.so.103 libhdf5.so.103 libhdf5_serial.so libhdf5.so",
    .advice = "Debian and Ubuntu: apt install libhdf5-dev; pip: pip install h5py",
    .symbols = symbols,
    .symbol_count = CLR_COUNT(symbols),
    .table = &table,
    .isolate = isolate_hdf5,
    .prepare = prepare_hdf5,
    .lock = PTHREAD_MUTEX_INITIALIZER};

claret_status clr_hdf5_load(void)
{
    return clr_library_load(&library);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *printer, *printer_details; /* the program's own, while they are switched off */

void clr_hdf5_enter(void)
{
    pthread_mutex_lock(&lock);
    if (!is_own_copy) table.Eget_auto2(0, &printer, &printer_details);
    table.Eset_auto2(0, NULL, NULL);
}

claret_status clr_hdf5_leave(claret_status status)
{
    if (!is_own_copy) table.Eset_auto2(0, printer, printer_details);
    pthread_mutex_unlock(&lock);
    return status;
}

/* H5E_error2_t. */
typedef struct hdf5_error {
    clr_hid library, major, minor;
    unsigned line;
    const char *function, *file, *description;
} hdf5_error;

enum { REASON_SIZE = 400 };

static int take_reason(unsigned depth, const void *error, void *reason)
{
    (void)depth;
    const char *description = ((const hdf5_error *)error)->description;
    if (description && !*(char *)reason) snprintf(reason, REASON_SIZE, "%s", description);
    return 0;
}

claret_status clr_hdf5_failure(void)
{
    enum { INNERMOST_FIRST = 0 };
    int system_code = errno;
    char reason[REASON_SIZE] = "";
    table.Ewalk2(0, INNERMOST_FIRST, take_reason, reason);
    const char *number = strstr(reason, "errno = ");
    if (number) system_code = (int)strtol(number + strlen("errno = "), NULL, 10);
    if ((number && system_code == EAGAIN) || strstr(reason, "already open for write"))
        return clr_fail(CLARET_ERROR_IO,
                        "a program has the file open for writing, or died while it had");
    /* The driver for descriptors names the call of stdio that failed, and leaves errno. */
    static const char *const calls[] = {"fwrite ", "fflush ", "fseek ", "fclose ",
                                        "truncate/extend"};
    bool is_stdio = false;
    for (size_t i = 0; i < CLR_COUNT(calls); i++)
        is_stdio |= strstr(reason, calls[i]) != NULL;
    if (system_code && (number || is_stdio)) {
        clr_error_record("%s", strerror(system_code));
        clr_error_set_errno(system_code);
        return CLARET_ERROR_IO;
    }
    if (strstr(reason, "truncated file"))
        return clr_fail(CLARET_ERROR_FORMAT, "the HDF5 file is truncated (%s)", reason);
    return clr_fail(CLARET_ERROR_FORMAT,
                    "the HDF5 file is damaged, or too new for this libhdf5 (%s)",
                    *reason ? reason : "it gives no reason");
}

void clr_hid_close(const clr_hid *id)
{
    if (*id > 0) table.Idec_ref(*id);
}

/* The usual driver resolves the link under /proc, which leads nowhere for a file with no name. */
clr_hid clr_hdf5_open_descriptor(int descriptor, bool creates)
{
    enum { TRUNCATE = 2 };
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    static clr_hid access;
    if (access <= 0) access = table.Pcreate(*table.P_CLS_FILE_ACCESS_ID);
    if (access < 0 || table.Pset_fapl_stdio(access) < 0) return -1;
    return creates ? table.Fcreate(path, TRUNCATE, 0, access) : table.Fopen(path, 0, access);
}
