/* Where the disk cache is, and keeping it within its limit. */
#ifndef CLR_PROGRAM_CACHE_FOLDER_H
#define CLR_PROGRAM_CACHE_FOLDER_H

#include "base/hash.h"

#include <limits.h>
#include <stdbool.h>

uint64_t clr_cache_limit(void);
/* These give false when there is no folder to use. `chosen` is a program's own, or NULL. */
bool clr_cache_folder(char folder[PATH_MAX], const char *chosen);
bool clr_cache_entry_path(char path[PATH_MAX], const char *chosen, clr_hash key);

/* Counts a new entry, and removes the least recently used ones when the cache is too large. */
void clr_cache_note_stored(const char *chosen, uint64_t bytes);

#endif
