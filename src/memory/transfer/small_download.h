/* Small downloads, by way of memory of our own. A card writes pinned memory far sooner than the
 * caller's. And as that memory can be left to the driver, an interruptible wait is one wait. */
#ifndef CLR_MEMORY_TRANSFER_SMALL_DOWNLOAD_H
#define CLR_MEMORY_TRANSFER_SMALL_DOWNLOAD_H

#include "memory/transfer/commands.h"

/* Leaves `*done` false when the transfer should go straight. */
CLARET_MUST_USE claret_status clr_try_detour(bool *done, claret_queue *queue,
                                             const clr_transfer *transfer,
                                             const claret_transfer_options *options);

#endif
