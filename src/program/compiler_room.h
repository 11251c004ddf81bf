/* A driver's compiler aborts the process when the host refuses it memory, so it is not started
 * without room. */
#ifndef CLR_PROGRAM_COMPILER_ROOM_H
#define CLR_PROGRAM_COMPILER_ROOM_H

#include "program/compile.h"

typedef struct clr_compilation {
    claret_context *loading; /* the context, if the compiler may yet load its library for it */
    uint64_t resident;       /* bytes, at the start */
} clr_compilation;

/* These two go round any call that compiles or links. The first makes room if it must. */
CLARET_MUST_USE claret_status clr_compilation_begin(clr_compilation *compilation,
                                                    const clr_compiler *compiler);
void clr_compilation_end(const clr_compilation *compilation);

/* Makes room to load a binary, which needs less than compiling. */
CLARET_MUST_USE claret_status clr_make_room_to_load(void);

/* Asking the driver for a binary compiles once more. The first of these only checks for room, and
 * the second frees memory if it must. */
CLARET_MUST_USE claret_status clr_check_room_for_binary(const claret_device *device);
CLARET_MUST_USE claret_status clr_make_room_for_binary(const claret_device *device);

#endif
