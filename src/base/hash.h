/* 128-bit content hashes, and hash maps. */
#ifndef CLR_BASE_HASH_H
#define CLR_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* A failed insertion leaves the item's hh.tbl NULL, where uthash would exit. */
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

typedef struct clr_hash {
    uint64_t low, high;
} clr_hash;

clr_hash clr_hash_bytes(const void *bytes, size_t length);
/* The hash of what `so_far` covers, and then these bytes. "ab" then "c" differs from "a" then "bc".
 */
clr_hash clr_hash_more(clr_hash so_far, const void *bytes, size_t length);
clr_hash clr_hash_string(clr_hash so_far, const char *string);

#endif
