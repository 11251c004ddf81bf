/* Compares what a driver needs to start with what the process's limits on memory leave. */
#include "driver/start_room.h"

#include "base/host_memory.h"
#include "driver/opencl.h"
#include "driver/pocl.h"

#include <inttypes.h>
#include <sys/resource.h>

enum {
    LIBRARY_BYTES = 384 << 20, /* PoCL 3.1's take 235 MiB, and its threads at least 25 more */
    STARTING_BYTES = 64 << 20, /* that a driver allocates, besides what its threads do */
};

static claret_status check(clr_host_room room, uint64_t bytes)
{
    if (bytes <= room.bytes) return CLARET_OK;
    return clr_fail(CLARET_ERROR_MEMORY,
                    "out of host memory: %" PRIu64
                    " bytes are needed to start the OpenCL driver, and %s leaves %" PRIu64,
                    bytes, room.limit, room.bytes);
}

claret_status clr_check_room_for_drivers(void)
{
    CLR_TRY(check(clr_resource_room_read(RLIMIT_AS), LIBRARY_BYTES));
    return check(clr_resource_room_read(RLIMIT_DATA), STARTING_BYTES);
}

claret_status clr_prepare_for_devices(const char *platform_version)
{
    clr_turn_off_faulty_pocl_passes(platform_version);
    clr_host_room addresses = clr_resource_room_read(RLIMIT_AS);
    clr_host_room data = clr_resource_room_read(RLIMIT_DATA);
    clr_host_room room = addresses.bytes < data.bytes ? addresses : data;
    if (room.bytes == UINT64_MAX) return CLARET_OK;
    clr_heap_share_if_short();
    if (!clr_pocl_release(platform_version)) return CLARET_OK;
    claret_status status = check(room, STARTING_BYTES + clr_pocl_thread_bytes());
    if (status) clr_error_append("; POCL_MAX_PTHREAD_COUNT gives PoCL fewer threads");
    return status;
}

claret_status clr_blame_limit_for_no_device(void)
{
    clr_host_room room = clr_resource_room_read(RLIMIT_AS);
    if (room.bytes == UINT64_MAX) room = clr_resource_room_read(RLIMIT_DATA);
    if (room.bytes == UINT64_MAX) return CLARET_OK;
    return clr_fail(CLARET_ERROR_MEMORY,
                    "no OpenCL driver could start in the memory that %s leaves, %" PRIu64
                    " bytes; raise the limit, or if there is no driver, " CLR_INSTALL_ADVICE,
                    room.limit, room.bytes);
}
