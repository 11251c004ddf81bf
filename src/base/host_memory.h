/* How much more memory this process may take, and blocks for a device to work on. */
#ifndef CLR_BASE_HOST_MEMORY_H
#define CLR_BASE_HOST_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct clr_host_room {
    uint64_t bytes;        /* UINT64_MAX when nothing sets a limit */
    const char *limit;     /* the tightest one, in words */
    uint64_t usable_bytes; /* what cgroups alone leave */
    bool counts_use;       /* a cgroup limit applies, which sees only pages that were touched */
} clr_host_room;

/* Reads the resource limits, and the files under ROOT/proc and ROOT/sys. Pass "" outside tests. */
clr_host_room clr_host_room_read(const char *root);
/* What RLIMIT_AS or RLIMIT_DATA alone leaves. */
clr_host_room clr_resource_room_read(int resource);
/* The heap keeps the addresses of what was freed, which limits count but malloc can use again. */
uint64_t clr_room_for_malloc(const clr_host_room *room);
/* Gives the system the heap's free pages. */
void clr_heap_trim(void);
/* Call this before threads start. glibc reserves 64 MiB of addresses for each at its first malloc,
 * past any budget. Where the address-space limit would feel that, this makes them share the heaps
 * there are.
 */
void clr_heap_share_if_short(void);

/* The figure is for this process, and is 0 where it cannot be read. */
uint64_t clr_resident_bytes(void);

typedef struct clr_pages {
    void *start;   /* aligned to 128 bytes */
    void *mapping; /* NULL for a small block, which is from the heap */
    size_t mapping_bytes;
} clr_pages;

/* False when the system refuses. `touch` makes the pages count as used at once. */
bool clr_pages_take(clr_pages *pages, size_t bytes, bool touch);
/* The same, but only from addresses that the heap has already, of which it leaves `spare` bytes. */
bool clr_pages_take_from_heap(clr_pages *pages, size_t bytes, size_t spare, bool touch);
void clr_pages_touch(void *start, size_t bytes);
void clr_pages_free(clr_pages *pages);

/* These prepare a range that is about to be written whole. The last two are hints: they reach no
 * page outside it, and change no byte. */
bool clr_pages_are_fresh(void *start, size_t bytes);
void clr_pages_prefer_huge(void *start, size_t bytes);
/* Takes the pages in one call, where a write would fault for each. */
void clr_pages_prefault(void *start, size_t bytes);

#endif
