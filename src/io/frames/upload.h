/* From a hyperslab of a file's array to an array on a device. */
#ifndef CLR_IO_FRAMES_UPLOAD_H
#define CLR_IO_FRAMES_UPLOAD_H

#include "base/host_memory.h"
#include "io/frames/container.h"

/* Host memory on the way to a card, which a later upload may use again. Start from {0}. */
typedef struct clr_upload_room {
    clr_pages pages;
    size_t bytes;
} clr_upload_room;

/* Checks that the entry can be read in pieces, and gives the hyperslab that the indices choose. */
CLARET_MUST_USE claret_status clr_file_choose_frames(clr_hyperslab *out, const claret_file *file,
                                                     size_t index, claret_indices frames);
/* The caller frees the room's pages, also after a failure. */
CLARET_MUST_USE claret_status clr_file_upload(claret_array **out, claret_queue *queue,
                                              const claret_file *file, size_t index,
                                              const clr_hyperslab *slab, clr_upload_room *room,
                                              clr_wait *wait);

#endif
