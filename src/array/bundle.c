/* Bundles, which are ordered lists of named arrays, such as the contents of a file. */
#include "base/alloc.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/refs.h"

#include <claret/array.h>
#include <claret/bundle.h>

/* Files can hold many thousands of arrays, so names are found by hash. */
typedef struct name_entry {
    size_t index;
    UT_hash_handle hh;
    char name[];
} name_entry;

struct claret_bundle {
    clr_refs refs;
    claret_arg *items;
    size_t count, capacity;
    name_entry *names;
};

claret_status claret_bundle_create(claret_bundle **out)
{
    CLR_OUTPUT(out);
    *out = clr_alloc_zeroed(1, sizeof **out);
    if (!*out) return CLARET_ERROR_MEMORY;
    atomic_init(&(*out)->refs, 1);
    return CLARET_OK;
}

claret_bundle *claret_bundle_retain(claret_bundle *bundle)
{
    if (bundle) clr_refs_add(&bundle->refs);
    return bundle;
}

void claret_bundle_release(claret_bundle *bundle)
{
    if (!bundle || !clr_refs_drop(&bundle->refs)) return;
    for (size_t i = 0; i < bundle->count; i++)
        claret_array_release(claret_bundle_array(bundle, i));
    name_entry *entry = bundle->names;
    HASH_CLEAR(hh, bundle->names);
    for (name_entry *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
    free(bundle->items);
    free(bundle);
}

static name_entry *find_name(const claret_bundle *bundle, const char *name)
{
    name_entry *entry;
    HASH_FIND_STR(bundle->names, name, entry);
    return entry;
}

static claret_status add_name(name_entry **out, claret_bundle *bundle, const char *name)
{
    CLR_TRY(clr_reserve(&bundle->items, &bundle->capacity, bundle->count + 1, sizeof(claret_arg)));
    size_t length = strlen(name);
    name_entry *entry = clr_alloc(sizeof *entry + length + 1);
    if (!entry) return CLARET_ERROR_MEMORY;
    memcpy(entry->name, name, length + 1);
    HASH_ADD_KEYPTR(hh, bundle->names, entry->name, length, entry);
    if (!entry->hh.tbl) {
        free(entry);
        return clr_fail(CLARET_ERROR_MEMORY, "out of host memory");
    }
    entry->index = bundle->count++;
    bundle->items[entry->index] = claret_arg_make(entry->name, claret_value_array(NULL));
    *out = entry;
    return CLARET_OK;
}

claret_status claret_bundle_set(claret_bundle *bundle, const char *name, const claret_array *array)
{
    CLR_REQUIRE(bundle);
    CLR_REQUIRE(name);
    CLR_REQUIRE(array);
    name_entry *entry = find_name(bundle, name);
    if (!entry) CLR_TRY(add_name(&entry, bundle, name));
    claret_array *old = claret_bundle_array(bundle, entry->index);
    bundle->items[entry->index].value.as.array = claret_array_retain(array);
    claret_array_release(old);
    return CLARET_OK;
}

size_t claret_bundle_count(const claret_bundle *bundle)
{
    return bundle->count;
}

const char *claret_bundle_name(const claret_bundle *bundle, size_t index)
{
    return index < bundle->count ? bundle->items[index].name : NULL;
}

claret_array *claret_bundle_array(const claret_bundle *bundle, size_t index)
{
    return index < bundle->count ? (claret_array *)bundle->items[index].value.as.array : NULL;
}

claret_array *claret_bundle_find(const claret_bundle *bundle, const char *name)
{
    const name_entry *entry = name ? find_name(bundle, name) : NULL;
    return entry ? claret_bundle_array(bundle, entry->index) : NULL;
}

claret_args claret_bundle_args(const claret_bundle *bundle)
{
    return (claret_args){bundle->count, bundle->items};
}
