/* A driver that runs out of addresses while it starts aborts, or quietly offers no device. So under
 * the process's resource limits it is started only with room, and a shortage is called one. */
#ifndef CLR_DRIVER_START_ROOM_H
#define CLR_DRIVER_START_ROOM_H

#include "base/error.h"

/* Call this before the first OpenCL call, which maps every driver's libraries. */
CLARET_MUST_USE claret_status clr_check_room_for_drivers(void);
/* Call this before asking a platform for its devices, which starts PoCL's threads. It configures
 * the driver, and checks that there is room. */
CLARET_MUST_USE claret_status clr_prepare_for_devices(const char *platform_version);
/* Call this when no driver has offered a device. It fails if a limit may be the reason. */
CLARET_MUST_USE claret_status clr_blame_limit_for_no_device(void);

#endif
