/* Large transfers of ordinary host memory. A card's driver copies that to pinned memory on one
 * thread, which is far slower than the bus; here several threads do it. */
#ifndef CLR_MEMORY_TRANSFER_CHUNKED_H
#define CLR_MEMORY_TRANSFER_CHUNKED_H

#include "memory/transfer/commands.h"

/* Turns the command of a transfer with host memory, which is to be waited for, into a staged one
 * if that is faster. Fails for a bad CLARET_STAGING. */
CLARET_MUST_USE claret_status clr_stage_if_large(clr_command *command, const claret_queue *queue);

/* By default on a card, unless staging has been asked to start at some size. */
bool clr_pins_small_downloads(const claret_queue *queue);

#endif
