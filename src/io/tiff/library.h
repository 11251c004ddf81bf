/* The part of libtiff that is used, which is the same in libtiff.so.5 and libtiff.so.6, and a
 * handle of it that reads or writes a descriptor and prints nothing. */
#ifndef CLR_IO_TIFF_LIBRARY_H
#define CLR_IO_TIFF_LIBRARY_H

#include "base/error.h"

/* The numbers of the TIFF 6.0 specification and its supplements. */
enum {
    CLR_TAG_SUBFILE_TYPE = 254,
    CLR_TAG_WIDTH = 256,
    CLR_TAG_HEIGHT = 257,
    CLR_TAG_BITS = 258,
    CLR_TAG_COMPRESSION = 259,
    CLR_TAG_PHOTOMETRIC = 262,
    CLR_TAG_FILL_ORDER = 266,
    CLR_TAG_DESCRIPTION = 270,
    CLR_TAG_STRIP_OFFSETS = 273,
    CLR_TAG_SAMPLES = 277,
    CLR_TAG_ROWS_PER_STRIP = 278,
    CLR_TAG_STRIP_BYTES = 279,
    CLR_TAG_PLANAR = 284,
    CLR_TAG_SOFTWARE = 305,
    CLR_TAG_PREDICTOR = 317,
    CLR_TAG_TILE_WIDTH = 322,
    CLR_TAG_TILE_HEIGHT = 323,
    CLR_TAG_EXTRA_SAMPLES = 338,
    CLR_TAG_SAMPLE_FORMAT = 339,
    CLR_TAG_SUBSAMPLING = 530,
    CLR_TAG_DEPTH = 32997,
    CLR_TAG_JPEG_COLORS = 65538 /* libtiff's own, which is in no file */
};
enum { CLR_TIFF_PLAIN = 1, CLR_TIFF_JPEG = 7, CLR_TIFF_DEFLATE = 8 };
enum { CLR_TIFF_DIFFERENCES = 2 }; /* the predictor for integers */
enum { CLR_TIFF_GRAY = 1, CLR_TIFF_RGB = 2, CLR_TIFF_YCBCR = 6 };
enum {
    CLR_TIFF_UNSIGNED = 1,
    CLR_TIFF_SIGNED = 2,
    CLR_TIFF_FLOAT = 3,
    CLR_TIFF_UNDEFINED = 4,
    CLR_TIFF_COMPLEX = 6
};

#define CLR_TIFF_FUNCTIONS(X)                                                                      \
    X(void, Cleanup, (void *))                                                                     \
    X(int, GetField, (void *, uint32_t, ...))                                                      \
    X(int, GetFieldDefaulted, (void *, uint32_t, ...))                                             \
    X(int, SetField, (void *, uint32_t, ...))                                                      \
    X(int, SetSubDirectory, (void *, uint64_t))                                                    \
    X(uint64_t, CurrentDirOffset, (void *))                                                        \
    X(int, WriteDirectory, (void *))                                                               \
    X(int, IsTiled, (void *))                                                                      \
    X(int, IsBigEndian, (void *))                                                                  \
    X(int, IsCODECConfigured, (uint16_t))                                                          \
    X(uint32_t, NumberOfStrips, (void *))                                                          \
    X(uint32_t, NumberOfTiles, (void *))                                                           \
    X(int64_t, ReadEncodedStrip, (void *, uint32_t, void *, int64_t))                              \
    X(int64_t, ReadEncodedTile, (void *, uint32_t, void *, int64_t))                               \
    X(int64_t, WriteEncodedStrip, (void *, uint32_t, void *, int64_t))

typedef struct clr_tiff_functions {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define X(result, name, parameters) result(*name) parameters;
    CLR_TIFF_FUNCTIONS(X)
#undef X
} clr_tiff_functions;

/* Valid once a stream has been opened. */
extern const clr_tiff_functions *const clr_tiff;

/* One thread uses a stream at a time. Several may read one descriptor. */
typedef struct clr_tiff_stream {
    void *tiff;
    int descriptor;
    uint64_t position, size;
    uint64_t version;    /* of the header, once it has been needed */
    int error;           /* errno of the first read or write that failed */
    char complaint[256]; /* libtiff's first since the last failure, or "" */
    bool has_lost_data;  /* a decoder made up for damage, and only warned */
    /* A writer sets these, to learn where the next write of these very bytes goes. */
    const char *sought;
    uint64_t found_at;
    /* Tags are read a few bytes at a time. */
    uint64_t cached_at;
    size_t cached;
    char cache[4096];
} clr_tiff_stream;

/* `mode` is TIFFOpen's. The descriptor stays the caller's. */
CLARET_MUST_USE claret_status clr_tiff_stream_open(clr_tiff_stream **out, int descriptor,
                                                   const char *mode);
void clr_tiff_stream_close(clr_tiff_stream *stream);
/* False if the file does not have all those bytes. */
bool clr_tiff_stream_read(clr_tiff_stream *stream, uint64_t at, void *out, size_t bytes);
/* Records why a call of libtiff failed, and returns the status for it. */
CLARET_MUST_USE claret_status clr_tiff_failure(clr_tiff_stream *stream);

#endif
