#ifndef CLR_RUNTIME_DEVICE_H
#define CLR_RUNTIME_DEVICE_H

#include "base/hash.h"
#include "driver/capabilities.h"
#include "driver/commands.h"

#include <stdatomic.h>

struct claret_device {
    clr_capabilities capabilities;
    clr_command_quirks command_quirks;
    cl_device_id id;
    cl_platform_id platform;
    clr_hash identity; /* of everything that makes its binaries its own */
    _Atomic uint64_t allocated_bytes;
    uint64_t clock_offset; /* to the host's, or 0 until known; under the recorders' lock */
    claret_device *next;
};

/* As claret_device_find, among the devices that compute in the precisions asked for. */
CLARET_MUST_USE claret_status clr_device_find(const claret_device **out, const char *spec,
                                              bool fp16, bool fp64);

#endif
