/* Hashes bytes and strings with xxHash, for the keys of caches. */
#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

clr_hash clr_hash_bytes(const void *bytes, size_t length)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return (clr_hash){hash.low64, hash.high64};
}

clr_hash clr_hash_more(clr_hash so_far, const void *bytes, size_t length)
{
    clr_hash both[] = {so_far, clr_hash_bytes(bytes, length)};
    return clr_hash_bytes(both, sizeof both);
}

clr_hash clr_hash_string(clr_hash so_far, const char *string)
{
    return clr_hash_more(so_far, string, strlen(string));
}
