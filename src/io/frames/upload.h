/* From a hyperslab of a file's array to an array on a device. */
#ifndef CLR_IO_FRAMES_UPLOAD_H
#define CLR_IO_FRAMES_UPLOAD_H

#include "base/host_memory.h"
#include "io/contents.h"

/* Host memory that a later upload of the same entry may use again. Start from {0}. */
typedef struct clr_upload_room {
    clr_pages pages; /* on the way to a card */
    size_t bytes;
    clr_host_elements elements; /* of an .npy, or a member of an .npz */
} clr_upload_room;

void clr_upload_room_free(clr_upload_room *room);

/* Checks that the entry can be read in pieces, and gives the hyperslab that the indices choose. */
CLARET_MUST_USE claret_status clr_file_choose_frames(clr_hyperslab *out, const claret_file *file,
                                                     size_t index, claret_indices frames);
/* The caller frees the room, also after a failure. */
CLARET_MUST_USE claret_status clr_file_upload(claret_array **out, claret_queue *queue,
                                              const claret_file *file, size_t index,
                                              const clr_hyperslab *slab, clr_upload_room *room,
                                              clr_wait *wait);

#endif
