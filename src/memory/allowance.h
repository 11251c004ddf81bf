/* How many bytes a pool may hold for reuse. Other libraries cannot ask for them, so that is little
 * beside what is in use, until a loop shows that it comes back for more. Times are in seconds. */
#ifndef CLR_MEMORY_ALLOWANCE_H
#define CLR_MEMORY_ALLOWANCE_H

#include <stdint.h>

/* The blocks of one size class that were freed for being over the allowance, or idle. */
typedef struct clr_evictions {
    uint64_t count;
    uint64_t active;    /* the bytes in use, at the last of them */
    uint64_t new_bytes; /* the allowance's, at that time */
    double idle_since;  /* when that one was released */
} clr_evictions;

typedef struct clr_allowance {
    uint64_t device_bytes;
    uint64_t floor;      /* may be held at any time, and for any time */
    uint64_t new_bytes;  /* a running total of the blocks that took no freed one's place */
    uint64_t for_loop;   /* more, for blocks that were freed and then wanted again */
    uint64_t loop_base;  /* the least that was in use when those were freed */
    uint64_t loop_peak;  /* the most in use at an allocation, since the first of them */
    double longest_idle; /* of those blocks */
} clr_allowance;

clr_allowance clr_allowance_start(uint64_t device_bytes);

/* The bytes that may be held while `active` are in use, which is never less than the floor. */
uint64_t clr_allowance_bytes(const clr_allowance *allowance, uint64_t active);
/* How long a block is held, while the pool is over the floor. */
double clr_allowance_seconds(const clr_allowance *allowance);

void clr_allowance_note_eviction(const clr_allowance *allowance, clr_evictions *of_class,
                                 uint64_t active, double idle_since);
/* A block had to come from the driver; `active` includes it. */
void clr_allowance_note_miss(clr_allowance *allowance, clr_evictions *of_class, uint64_t bytes,
                             uint64_t active, double now);
/* A block has come back to a pool that is over the floor. */
void clr_allowance_note_release(clr_allowance *allowance, uint64_t active);
/* So many bytes were freed for being idle. */
void clr_allowance_note_idle(clr_allowance *allowance, uint64_t bytes);

#endif
