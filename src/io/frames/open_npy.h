/* A large .npy file as a container, so that only what is wanted of it is read. */
#ifndef CLR_IO_FRAMES_OPEN_NPY_H
#define CLR_IO_FRAMES_OPEN_NPY_H

#include "io/frames/container.h"

/* Whether it is a large, sound .npy file of plain numbers in C order. Any other is read whole. */
bool clr_npy_can_stay_open(int descriptor);
CLARET_MUST_USE claret_status clr_npy_open(clr_container *container);

#endif
