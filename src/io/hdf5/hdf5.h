/* HDF5 and NeXus files, through libhdf5. */
#ifndef CLR_IO_HDF5_HDF5_H
#define CLR_IO_HDF5_HDF5_H

#include "io/frames/container.h"

CLARET_MUST_USE claret_status clr_hdf5_open(clr_container *container);
CLARET_MUST_USE claret_status clr_hdf5_start(clr_container_writer *writer);

#endif
