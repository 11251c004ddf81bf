/* The part of libhdf5 that is used. It is declared here, and not taken from one release's headers,
 * because it is the part that releases 1.10.3 to 2.x share. */
#ifndef CLR_IO_HDF5_LIBRARY_H
#define CLR_IO_HDF5_LIBRARY_H

#include "base/error.h"

#include <sys/types.h>

/* An identifier of any open thing, which is negative after a failure. Zero asks for defaults. */
typedef int64_t clr_hid;

enum { CLR_H5_GROUP = 2, CLR_H5_DATASET = 5 };
enum { CLR_H5_CONTIGUOUS = 1, CLR_H5_CHUNKED = 2, CLR_H5_VIRTUAL = 3 };
enum {
    CLR_H5_INTEGER = 0,
    CLR_H5_FLOAT = 1,
    CLR_H5_STRING = 3,
    CLR_H5_BITFIELD = 4,
    CLR_H5_COMPOUND = 6,
    CLR_H5_ENUM = 8,
    CLR_H5_ARRAY = 10,
    CLR_H5_COMPLEX = 11
};
enum { CLR_H5_LITTLE_ENDIAN = 0, CLR_H5_UNLIMITED = -1 };

/* The library's extents are unsigned, and here signed, as Claret's own are. */
#define CLR_H5_FUNCTIONS(X)                                                                        \
    X(int, open, (void))                                                                           \
    X(int, dont_atexit, (void))                                                                    \
    X(int, free_memory, (void *))                                                                  \
    X(int, Eget_auto2, (clr_hid, void **, void **))                                                \
    X(int, Eset_auto2, (clr_hid, void *, void *))                                                  \
    X(int, Ewalk2, (clr_hid, int, int (*)(unsigned, const void *, void *), void *))                \
    X(int, Iinc_ref, (clr_hid))                                                                    \
    X(int, Idec_ref, (clr_hid))                                                                    \
    X(int, Iget_type, (clr_hid))                                                                   \
    X(clr_hid, Iget_file_id, (clr_hid))                                                            \
    X(clr_hid, Fopen, (const char *, unsigned, clr_hid))                                           \
    X(clr_hid, Fcreate, (const char *, unsigned, clr_hid, clr_hid))                                \
    X(int, Fclose, (clr_hid))                                                                      \
    X(ssize_t, Fget_name, (clr_hid, char *, size_t))                                               \
    X(int, Fget_vfd_handle, (clr_hid, clr_hid, void **))                                           \
    X(clr_hid, Gcreate2, (clr_hid, const char *, clr_hid, clr_hid, clr_hid))                       \
    X(clr_hid, Oopen, (clr_hid, const char *, clr_hid))                                            \
    X(int, Lexists, (clr_hid, const char *, clr_hid))                                              \
    X(int, Lget_val, (clr_hid, const char *, void *, size_t, clr_hid))                             \
    X(int, Aexists, (clr_hid, const char *))                                                       \
    X(clr_hid, Aopen, (clr_hid, const char *, clr_hid))                                            \
    X(clr_hid, Acreate2, (clr_hid, const char *, clr_hid, clr_hid, clr_hid, clr_hid))              \
    X(clr_hid, Aget_type, (clr_hid))                                                               \
    X(clr_hid, Aget_space, (clr_hid))                                                              \
    X(int, Aread, (clr_hid, clr_hid, void *))                                                      \
    X(int, Awrite, (clr_hid, clr_hid, const void *))                                               \
    X(clr_hid, Dcreate2, (clr_hid, const char *, clr_hid, clr_hid, clr_hid, clr_hid, clr_hid))     \
    X(clr_hid, Dget_type, (clr_hid))                                                               \
    X(clr_hid, Dget_space, (clr_hid))                                                              \
    X(clr_hid, Dget_create_plist, (clr_hid))                                                       \
    X(uint64_t, Dget_offset, (clr_hid))                                                            \
    X(int, Dget_chunk_storage_size, (clr_hid, const int64_t *, uint64_t *))                        \
    X(int, Dset_extent, (clr_hid, const int64_t *))                                                \
    X(int, Dread, (clr_hid, clr_hid, clr_hid, clr_hid, clr_hid, void *))                           \
    X(int, Dwrite, (clr_hid, clr_hid, clr_hid, clr_hid, clr_hid, const void *))                    \
    X(int, Dclose, (clr_hid))                                                                      \
    X(clr_hid, Screate_simple, (int, const int64_t *, const int64_t *))                            \
    X(int, Sget_simple_extent_type, (clr_hid))                                                     \
    X(int, Sget_simple_extent_ndims, (clr_hid))                                                    \
    X(int, Sget_simple_extent_dims, (clr_hid, int64_t *, int64_t *))                               \
    X(int64_t, Sget_simple_extent_npoints, (clr_hid))                                              \
    X(int, Sselect_hyperslab,                                                                      \
      (clr_hid, int, const int64_t *, const int64_t *, const int64_t *, const int64_t *))          \
    X(int, Sget_select_type, (clr_hid))                                                            \
    X(int64_t, Sget_select_npoints, (clr_hid))                                                     \
    X(int, Sget_select_bounds, (clr_hid, int64_t *, int64_t *))                                    \
    X(int, Sget_regular_hyperslab, (clr_hid, int64_t *, int64_t *, int64_t *, int64_t *))          \
    X(clr_hid, Tcopy, (clr_hid))                                                                   \
    X(clr_hid, Tcreate, (int, size_t))                                                             \
    X(int, Tequal, (clr_hid, clr_hid))                                                             \
    X(int, Tget_class, (clr_hid))                                                                  \
    X(size_t, Tget_size, (clr_hid))                                                                \
    X(int, Tget_sign, (clr_hid))                                                                   \
    X(size_t, Tget_ebias, (clr_hid))                                                               \
    X(clr_hid, Tget_super, (clr_hid))                                                              \
    X(int, Tget_nmembers, (clr_hid))                                                               \
    X(char *, Tget_member_name, (clr_hid, unsigned))                                               \
    X(clr_hid, Tget_member_type, (clr_hid, unsigned))                                              \
    X(int, Tget_array_ndims, (clr_hid))                                                            \
    X(int, Tis_variable_str, (clr_hid))                                                            \
    X(int, Tset_size, (clr_hid, size_t))                                                           \
    X(int, Tset_order, (clr_hid, int))                                                             \
    X(int, Tset_cset, (clr_hid, int))                                                              \
    X(int, Tset_fields, (clr_hid, size_t, size_t, size_t, size_t, size_t))                         \
    X(int, Tset_ebias, (clr_hid, size_t))                                                          \
    X(int, Tinsert, (clr_hid, const char *, size_t, clr_hid))                                      \
    X(int, Tpack, (clr_hid))                                                                       \
    X(clr_hid, Tarray_create2, (clr_hid, unsigned, const int64_t *))                               \
    X(clr_hid, Tenum_create, (clr_hid))                                                            \
    X(int, Tenum_insert, (clr_hid, const char *, const void *))                                    \
    X(clr_hid, Pcreate, (clr_hid))                                                                 \
    X(int, Pset_fapl_stdio, (clr_hid))                                                             \
    X(int, Pset_create_intermediate_group, (clr_hid, unsigned))                                    \
    X(int, Pset_char_encoding, (clr_hid, int))                                                     \
    X(int, Pset_obj_track_times, (clr_hid, bool))                                                  \
    X(int, Pget_layout, (clr_hid))                                                                 \
    X(int, Pget_chunk, (clr_hid, int, int64_t *))                                                  \
    X(int, Pget_chunk_opts, (clr_hid, unsigned *))                                                 \
    X(int, Pset_chunk, (clr_hid, int, const int64_t *))                                            \
    X(int, Pset_shuffle, (clr_hid))                                                                \
    X(int, Pset_deflate, (clr_hid, unsigned))                                                      \
    X(int, Pget_nfilters, (clr_hid))                                                               \
    X(int, Pget_filter2,                                                                           \
      (clr_hid, unsigned, unsigned *, size_t *, unsigned *, size_t, char *, unsigned *))           \
    X(int, Pget_virtual_count, (clr_hid, size_t *))                                                \
    X(clr_hid, Pget_virtual_vspace, (clr_hid, size_t))                                             \
    X(clr_hid, Pget_virtual_srcspace, (clr_hid, size_t))                                           \
    X(ssize_t, Pget_virtual_filename, (clr_hid, size_t, char *, size_t))                           \
    X(ssize_t, Pget_virtual_dsetname, (clr_hid, size_t, char *, size_t))                           \
    X(int, Zfilter_avail, (int))                                                                   \
    X(int, Zregister, (const void *))

/* The variables that hold predefined identifiers, each named H5NAME_g. */
#define CLR_H5_CONSTANTS(X)                                                                        \
    X(T_STD_I8LE)                                                                                  \
    X(T_STD_I16LE)                                                                                 \
    X(T_STD_I32LE)                                                                                 \
    X(T_STD_I64LE)                                                                                 \
    X(T_STD_U8LE)                                                                                  \
    X(T_STD_U16LE)                                                                                 \
    X(T_STD_U32LE)                                                                                 \
    X(T_STD_U64LE)                                                                                 \
    X(T_IEEE_F32LE)                                                                                \
    X(T_IEEE_F64LE)                                                                                \
    X(T_C_S1)                                                                                      \
    X(P_CLS_FILE_ACCESS_ID)                                                                        \
    X(P_CLS_DATASET_CREATE_ID)                                                                     \
    X(P_CLS_LINK_CREATE_ID)

typedef struct clr_hdf5_functions {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define X(result, name, parameters) result(*name) parameters;
    CLR_H5_FUNCTIONS(X)
#undef X
#define X(name) const clr_hid *name;
    CLR_H5_CONSTANTS(X)
#undef X
    /* These have a number after their name in some releases. Only what their structs start with is
     * used: a link's kind, and the numbers of an object's file and of its place there. */
    int (*Lvisit)(clr_hid, int, int, int (*)(clr_hid, const char *, const int *, void *), void *);
    int (*Oget_info)(clr_hid, void *, unsigned);
    /* Before 2.0 it has no last argument, and ignores it. */
    int (*Dread_chunk)(clr_hid, clr_hid, const int64_t *, uint32_t *, void *, size_t *);
    clr_hid (*Tcomplex_create)(clr_hid); /* NULL before 2.0 */
} clr_hdf5_functions;

/* H5Dread is clr_h5->Dread. Call these only between clr_hdf5_enter and clr_hdf5_leave. */
extern const clr_hdf5_functions *const clr_h5;

CLARET_MUST_USE claret_status clr_hdf5_load(void);
/* The library is seldom thread-safe, so one thread is in it at a time. Meanwhile it prints nothing.
 */
void clr_hdf5_enter(void);
/* Returns `status`. */
claret_status clr_hdf5_leave(claret_status status);

/* Records why the library's last call failed, and returns the status for it. */
CLARET_MUST_USE claret_status clr_hdf5_failure(void);
/* Returns from the calling function if the library's call gives a negative number. */
#define CLR_H5_TRY(call)                                                                           \
    do {                                                                                           \
        if ((call) < 0) return clr_hdf5_failure();                                                 \
    } while (0)

/* Closes an identifier, if it is one. */
void clr_hid_close(const clr_hid *id);
/* Declares an identifier that is closed at the end of its block. */
#define CLR_SCOPED_HID __attribute__((cleanup(clr_hid_close))) clr_hid

/* Opens or creates the file of a descriptor, which need have no name. Negative after a failure. */
clr_hid clr_hdf5_open_descriptor(int descriptor, bool creates);

#endif
