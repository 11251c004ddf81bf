/* TIFF files, through libtiff. */
#ifndef CLR_IO_TIFF_TIFF_H
#define CLR_IO_TIFF_TIFF_H

#include "io/frames/container.h"

CLARET_MUST_USE claret_status clr_tiff_open(clr_container *container);
CLARET_MUST_USE claret_status clr_tiff_start(clr_container_writer *writer);

#endif
