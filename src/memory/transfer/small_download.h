/* Small downloads, by way of memory of our own. A card writes pinned memory far sooner than the
 * caller's. And an interrupted wait can leave our memory to the driver, so it need not first wait
 * for the queue to drain, as one for the caller's memory must. */
#ifndef CLR_MEMORY_TRANSFER_SMALL_DOWNLOAD_H
#define CLR_MEMORY_TRANSFER_SMALL_DOWNLOAD_H

#include "memory/transfer/direct.h"
#include "memory/transfer/pinned.h"

/* Both take a download of one row, of at most CLR_SMALL_DOWNLOAD_BYTES, and wait for it. The first
 * gives `pinned` back when the driver is done with it. */
CLARET_MUST_USE claret_status clr_download_through_pinned(claret_queue *queue,
                                                          const clr_transfer *transfer,
                                                          const claret_transfer_options *options,
                                                          clr_pinned_buffer *pinned);
CLARET_MUST_USE claret_status clr_download_through_heap(claret_queue *queue,
                                                        const clr_transfer *transfer,
                                                        const claret_transfer_options *options);

#endif
