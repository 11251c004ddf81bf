/* A block is one cl_mem with its record of use, allocated within a budget of our own: CPU drivers
 * allocate late, and abort when that fails. */
#ifndef CLR_MEMORY_BLOCK_H
#define CLR_MEMORY_BLOCK_H

#include "runtime/queue.h"
#include "runtime/usage.h"

typedef struct clr_charge clr_charge;

typedef struct clr_block {
    cl_mem id; /* NULL for zero bytes */
    size_t bytes;
    clr_usage usage;
    clr_charge *charge; /* NULL for a caller's handle */
    claret_memory_kind kind;
    char *host; /* the caller's memory, or shared memory */
} clr_block;

/* What to allocate, already checked. With only `bytes` set, it is plain device memory. */
typedef struct clr_request {
    size_t bytes;
    claret_memory_kind kind;
    cl_mem_flags access; /* 0 for reading and writing */
    void *host;
    const void *data; /* not for shared memory */
    const cl_image_desc *image;
    const cl_image_format *format;
} clr_request;

/* One attempt, which fails with a memory error when memory is short. */
CLARET_MUST_USE claret_status clr_block_allocate(clr_block *block, const claret_queue *queue,
                                                 const clr_request *request);
void clr_block_free(clr_block *block);
/* The host memory that the driver was given for it, or NULL. */
char *clr_block_storage(const clr_block *block);

/* Whether freed blocks are still waiting for queued work before their memory returns. */
bool clr_blocks_are_returning(void);
/* Gives up on those, since a caller may have retained their handles for good. */
void clr_blocks_stop_expecting(void);

/* Whether a request could be met if nothing else were allocated. */
static inline bool clr_block_could_fit(const claret_device *device, size_t bytes)
{
    return bytes <= device->capabilities.info.max_allocation;
}

#endif
