/* A device: its capabilities, its identity, and how much of its memory is in use. Devices last as
 * long as the process. */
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
    clr_hash identity; /* a hash of all that its compiled binaries depend on */
    _Atomic uint64_t allocated_bytes;
    /* Added to its clock, this gives the host's. It is 0 until known, and the profile guards it. */
    uint64_t clock_offset;
    claret_device *next;
};

/* As claret_device_find, among the devices that compute in the precisions asked for. */
CLARET_MUST_USE claret_status clr_device_find(const claret_device **out, const char *spec,
                                              bool fp16, bool fp64);

#endif
