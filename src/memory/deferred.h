/* Buffers that get their memory late, or trade it for other memory. Every view of a buffer follows,
 * since a command finds the block only when it is sent. */
#ifndef CLR_MEMORY_DEFERRED_H
#define CLR_MEMORY_DEFERRED_H

#include "memory/buffer.h"

/* A buffer of at least one byte, with no memory yet. */
CLARET_MUST_USE claret_status clr_buffer_create_deferred(claret_buffer **out,
                                                         claret_context *context, size_t bytes);
/* Whether a result may get its memory late. A size that the queue's pool could never give may not,
 * so that it is refused at the call. */
bool clr_can_defer_memory(const claret_queue *queue, size_t bytes);

/* Whether anything but the library's own commands can see the root's memory. */
static inline bool clr_buffer_is_exposed(const claret_buffer *root)
{
    return root->registered || root->block.kind != CLARET_MEMORY_DEVICE || root->is_lent ||
           root->resource.mapped;
}

/* A number that stays the same until a write to any of the root is recorded or queued, and then
 * never comes back. Memory that is exposed gets a new one at each call. */
uint64_t clr_buffer_stamp(const claret_buffer *buffer);

bool clr_buffer_can_swap(const claret_buffer *root);
/* Trades the memory of two roots of one size, if both allow it. */
bool clr_buffer_swap(claret_buffer *a, claret_buffer *b);
/* Gives the root the memory of a buffer that has just been allocated, unless it has some by now. */
void clr_buffer_adopt(claret_buffer *root, claret_buffer *fresh);
/* Memory that a buffer of this queue can be given in that way. */
CLARET_MUST_USE claret_status clr_allocate_swappable(claret_buffer **out, claret_queue *queue,
                                                     size_t bytes);
/* This is a queue's hook of that name. */
CLARET_MUST_USE claret_status clr_give_memory(clr_resource *root, claret_queue *queue);
/* Gives the root's memory back to its pool, if it allows that. */
void clr_buffer_drop_memory(claret_buffer *root);

#endif
