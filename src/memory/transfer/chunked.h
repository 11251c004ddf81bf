/* Large transfers of ordinary host memory. A card's driver copies that to pinned memory on one
 * thread, which is far slower than the bus. Here several threads do it, a chunk at a time. */
#ifndef CLR_MEMORY_TRANSFER_CHUNKED_H
#define CLR_MEMORY_TRANSFER_CHUNKED_H

#include "memory/transfer/direct.h"

/* The transfer is an upload or a download of one row, and the options ask to wait for it. */
CLARET_MUST_USE claret_status clr_transfer_in_chunks(claret_queue *queue,
                                                     const clr_transfer *transfer,
                                                     const claret_transfer_options *options);

#endif
