/* What PoCL needs from the environment, which is its only way of being configured. */
#ifndef CLR_DRIVER_POCL_H
#define CLR_DRIVER_POCL_H

#include <stdint.h>

/* The major number of the release, or 0 for a platform that is not PoCL. */
long clr_pocl_release(const char *platform_version);

/* PoCL compiles through files, and offers no device when it cannot write its cache folder. So this
 * sets POCL_CACHE_DIR to a private temporary folder, if it is unset and the default is unwritable.
 * Call it before the first OpenCL call. */
void clr_give_pocl_a_folder(void);

/* PoCL 7 repeats a load after a barrier in place of keeping its value, though the memory may have
 * changed. It also puts barriers into loops that have none, after which one can run a turn too
 * many. This turns both off. Call it before asking for devices, which starts PoCL's threads. */
void clr_turn_off_faulty_pocl_passes(const char *platform_version);

/* The memory that PoCL's threads take as they start. */
uint64_t clr_pocl_thread_bytes(void);

#endif
