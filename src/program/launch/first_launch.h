/* A CPU driver finishes compiling a kernel on its own thread, at the first launch. Only then is the
 * binary worth saving, and until then the process cannot exit safely. */
#ifndef CLR_PROGRAM_LAUNCH_FIRST_LAUNCH_H
#define CLR_PROGRAM_LAUNCH_FIRST_LAUNCH_H

#include "program/build.h"

/* Takes over the event, whose queue has been flushed. `build` is NULL for another library's. */
void clr_watch_first_launch(clr_build *build, cl_event event);

#endif
