/* Finds a dataset's filters, hdf5plugin's among them, and undoes the usual ones outside libhdf5,
 * where several threads can. */
#include "io/hdf5/filters.h"

#include "base/alloc.h"
#include "base/shared_library.h"
#include "io/frames/libraries.h"
#include "io/text/span.h"

#include <dlfcn.h>
#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

enum { DEFLATE = 1, SHUFFLE = 2, LZF = 32000, REVERSE = 0x100 };

/* H5Z_class2_t. */
typedef struct filter_class {
    int version, id;
    unsigned encodes, decodes;
    const char *name;
    void *can_apply, *set_local;
    clr_filter_function *function;
} filter_class;

static struct known_filter {
    int id;
    bool is_reentrant;
    const char *name, *plugin; /* hdf5plugin's file is libh5PLUGIN.so */
    const filter_class *loaded;
} known[] = {
    {4, false, "szip", NULL, NULL},         {305, false, "LZO", NULL, NULL},
    {307, true, "bzip2", "bzip2", NULL},    {32001, false, "Blosc", "blosc", NULL},
    {32004, true, "LZ4", "lz4", NULL},      {32008, true, "bitshuffle", "bshuf", NULL},
    {32013, false, "ZFP", "zfp", NULL},     {32015, true, "Zstandard", "zstd", NULL},
    {32017, false, "SZ", "sz", NULL},       {32018, false, "FCIDECOMP", "fcidecomp", NULL},
    {32024, false, "SZ3", "sz3", NULL},     {32026, false, "Blosc2", "blosc2", NULL},
    {32028, false, "SPERR", "sperr", NULL}, {32033, false, "HTJ2K", "htj2k", NULL},
};

/* LZF is part of h5py's own extension, and so in no plugin. A byte under 32 starts that many and
 * one literal bytes. Any other has a repeat's length in three bits, and the top of its distance. */
static size_t expand_lzf(unsigned char *out, size_t room, const unsigned char *in, size_t bytes)
{
    size_t done = 0;
    for (const unsigned char *end = in + bytes; in < end;) {
        size_t control = *in++, length = control < 32 ? control + 1 : (control >> 5) + 2;
        if (control >= 7 << 5 && in < end) length += *in++;
        if (length > room - done || (size_t)(end - in) < (control < 32 ? length : 1)) return 0;
        if (control < 32) {
            memcpy(out + done, in, length);
            in += length;
            done += length;
            continue;
        }
        size_t distance = ((control & 31) << 8 | *in++) + 1;
        if (distance > done) return 0;
        for (size_t step; length; length -= step, done += step)
            memcpy(out + done, out + done - distance, step = CLR_MIN(length, distance));
    }
    return done;
}

/* Its third value is the chunk's size, to which an earlier filter may have added a little. */
static size_t filter_lzf(unsigned flags, size_t count, const unsigned *values, size_t bytes,
                         size_t *capacity, void **buffer)
{
    enum { MOST_GROWTH = 88, MARGIN = 64 };
    size_t room = bytes * MOST_GROWTH;
    if (count > 2 && values[2]) room = CLR_MIN(room, (size_t)values[2] + MARGIN);
    void *out = flags & REVERSE ? malloc(room + 1) : NULL;
    size_t length = out ? expand_lzf(out, room, *buffer, bytes) : 0;
    free(length ? *buffer : out);
    if (!length) return 0;
    *buffer = out;
    *capacity = room;
    return length;
}

/* hdf5plugin binds its plugins to h5py's library. A copy is bound to none, which decoding needs. */
static const filter_class *load_plugin(const char *plugin)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "hdf5plugin/plugins/libh5%s.so", plugin);
    void *handle = clr_library_open(pattern);
    const filter_class *(*describe)(void) =
        handle ? (const filter_class *(*)(void))dlsym(clr_library_isolate(handle),
                                                      "H5PLget_plugin_info")
               : NULL;
    const filter_class *class = describe ? describe() : NULL;
    return class && clr_h5->Zregister(class) >= 0 ? class : NULL;
}

static claret_status provide_filter(clr_hdf5_filter *filter, const char *stored_name)
{
    static const filter_class lzf = {1, LZF, .decodes = 1, .name = "lzf", .function = filter_lzf};
    struct known_filter *row = known;
    while (row < known + CLR_COUNT(known) && row->id != filter->id)
        row++;
    if (row == known + CLR_COUNT(known)) row = NULL;
    if (row && row->plugin && !row->loaded) row->loaded = load_plugin(row->plugin);
    if (row && row->loaded && row->is_reentrant) filter->function = row->loaded->function;
    if (filter->id == LZF) filter->function = filter_lzf;
    if (clr_h5->Zfilter_avail(filter->id) > 0 ||
        (filter->id == LZF && clr_h5->Zregister(&lzf) >= 0))
        return CLARET_OK;
    clr_excerpt name = clr_excerpt_of((clr_text_span){stored_name, strcspn(stored_name, ";")});
    return clr_fail(CLARET_ERROR_UNSUPPORTED, "it needs the filter %s (%d), which is missing; %s",
                    row          ? row->name
                    : *name.text ? name.text
                                 : "of no name",
                    filter->id,
                    row && row->plugin
                        ? "pip install hdf5plugin, or set HDF5_PLUGIN_PATH to its folder"
                        : "set HDF5_PLUGIN_PATH to the folder of its plugin");
}

claret_status clr_hdf5_filters_find(clr_hdf5_filters *out, clr_hid properties)
{
    int count = clr_h5->Pget_nfilters(properties);
    CLR_H5_TRY(count);
    out->count = CLR_MIN((size_t)count, CLR_MOST_FILTERS);
    out->run_on_threads = true;
    for (unsigned i = 0; i < out->count; i++) {
        clr_hdf5_filter *filter = &out->items[i];
        *filter = (clr_hdf5_filter){.count = CLR_MOST_FILTER_VALUES};
        char name[128] = "";
        CLR_H5_TRY(filter->id = clr_h5->Pget_filter2(properties, i, &(unsigned){0}, &filter->count,
                                                     filter->values, sizeof name, name, NULL));
        CLR_TRY(provide_filter(filter, name));
        out->run_on_threads &= filter->count <= CLR_MOST_FILTER_VALUES &&
                               (filter->function || filter->id == DEFLATE ||
                                (filter->id == SHUFFLE && filter->count == 1 && *filter->values));
    }
    return CLARET_OK;
}

/* Inlined for each usual size, so that the inner loop is unrolled. */
static inline void interleave(char *restrict out, const char *restrict in, size_t count,
                              size_t size)
{
    enum { VECTOR = 16 };
    size_t i = 0;
    for (; i + VECTOR <= count; i += VECTOR)
        for (size_t lane = 0; lane < VECTOR; lane++)
#pragma GCC unroll 8
            for (size_t byte = 0; byte < size; byte++)
                out[(i + lane) * size + byte] = in[byte * count + i + lane];
    for (; i < count; i++)
        for (size_t byte = 0; byte < size; byte++)
            out[i * size + byte] = in[byte * count + i];
}

static size_t unshuffle(char *out, const char *in, size_t bytes, size_t size)
{
    size_t count = bytes / size;
    switch (size) {
    case 2: interleave(out, in, count, 2); break;
    case 4: interleave(out, in, count, 4); break;
    case 8: interleave(out, in, count, 8); break;
    default: interleave(out, in, count, size);
    }
    memcpy(out + count * size, in + count * size, bytes % size);
    return bytes;
}

/* Gives the bytes that it has written, or 0. */
static size_t undo_builtin(char *out, size_t room, const clr_chunk_bytes *chunk,
                           const clr_hdf5_filter *filter)
{
    if (filter->id == SHUFFLE)
        return chunk->length > room ? 0
                                    : unshuffle(out, chunk->data, chunk->length, *filter->values);
    uLongf length = room;
    return uncompress((Bytef *)out, &length, chunk->data, chunk->length) == Z_OK ? length : 0;
}

claret_status clr_hdf5_unfilter(char *into, size_t bytes, size_t chunk_bytes,
                                clr_chunk_bytes *chunk, const clr_hdf5_filters *filters,
                                uint32_t skipped)
{
    for (size_t i = filters->count; i-- && chunk->length;) {
        const clr_hdf5_filter *filter = &filters->items[i];
        if (skipped >> i & 1) continue;
        if (filter->function) {
            chunk->length = filter->function(REVERSE, filter->count, filter->values, chunk->length,
                                             &chunk->capacity, &chunk->data);
        } else if (!i && bytes == chunk_bytes) {
            if (undo_builtin(into, bytes, chunk, filter) == bytes) return CLARET_OK;
            chunk->length = 0;
        } else {
            /* Compression may have made the chunk somewhat longer. */
            size_t room = chunk_bytes + chunk_bytes / 8 + 1024;
            CLR_TRY(clr_reserve(&chunk->spare, &chunk->spare_capacity, room, 1));
            *chunk = (clr_chunk_bytes){chunk->spare, chunk->data,
                                       undo_builtin(chunk->spare, room, chunk, filter),
                                       chunk->spare_capacity, chunk->capacity};
        }
    }
    if (chunk->length != chunk_bytes)
        return clr_fail(CLARET_ERROR_FORMAT,
                        "the HDF5 file is damaged: a chunk cannot be decompressed");
    memcpy(into, chunk->data, bytes);
    return CLARET_OK;
}
