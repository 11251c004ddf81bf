/* HDF5's datatypes as dtypes, and back, by h5py's conventions for bool, float16 and complex. */
#ifndef CLR_IO_HDF5_TYPES_H
#define CLR_IO_HDF5_TYPES_H

#include "io/hdf5/library.h"
#include "io/npy/record.h"

/* Gives the dtype that holds a stored type's values, and the type to read them as, which the caller
 * closes. What is not numbers is a type error, and numbers that no dtype holds are unsupported. */
CLARET_MUST_USE claret_status clr_hdf5_type_to_read(claret_dtype *dtype, clr_hid *memory,
                                                    clr_hid stored, clr_struct_tally *structs);
/* The type of a dtype's elements in memory, which the caller closes. */
CLARET_MUST_USE claret_status clr_hdf5_type_of(clr_hid *out, claret_dtype dtype);

#endif
