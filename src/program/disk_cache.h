/* Checksummed entries on disk, one file each. Trouble here is never an error: it is a miss. */
#ifndef CLR_PROGRAM_DISK_CACHE_H
#define CLR_PROGRAM_DISK_CACHE_H

#include "base/hash.h"
#include "base/text.h"

#include <stdatomic.h>

typedef struct clr_bytes {
    const void *data;
    size_t size;
} clr_bytes;

static inline clr_bytes clr_bytes_of(const char *text)
{
    return (clr_bytes){text, text ? strlen(text) : 0};
}

enum { CLR_ENTRY_BINARY, CLR_ENTRY_LOG, CLR_ENTRY_SIGNATURES, CLR_ENTRY_PARTS };

typedef struct clr_cache_entry {
    clr_bytes parts[CLR_ENTRY_PARTS];
} clr_cache_entry;

/* In these, `chosen` is a program's own folder for the cache, or NULL. */
bool clr_disk_cache_is_on(const char *chosen);
/* The parts point into `storage`, which the caller frees either way. */
bool clr_disk_cache_load(clr_cache_entry *entry, clr_text *storage, const char *chosen,
                         clr_hash key);
void clr_disk_cache_store(const clr_cache_entry *entry, const char *chosen, clr_hash key);

/* Checks a file's bytes; drivers crash on a damaged binary. */
bool clr_cache_entry_parse(clr_cache_entry *entry, clr_bytes file, clr_hash key);

/* claret_cache_get_info reports these counts. */
extern _Atomic uint64_t clr_programs_compiled, clr_programs_loaded;

#endif
