/* Checks that the host has enough free memory before each use of the driver's compiler. */
#include "program/compiler_room.h"

#include "base/host_memory.h"
#include "memory/pressure.h"

enum { USUAL_NEED = 64 << 20 };

static claret_status make_room(uint64_t bytes)
{
    return clr_make_driver_room(bytes, "the driver's compiler");
}

claret_status clr_make_room_to_load(void)
{
    return make_room(USUAL_NEED);
}

claret_status clr_compilation_begin(clr_compilation *compilation, const clr_compiler *compiler)
{
    *compilation = (clr_compilation){0};
    if (compiler->context->compiler_is_loaded) return make_room(USUAL_NEED);
    CLR_TRY(make_room(compiler->device->capabilities.first_compilation_bytes));
    *compilation = (clr_compilation){compiler->context, clr_resident_bytes()};
    return CLARET_OK;
}

claret_status clr_check_room_for_binary(const claret_device *device)
{
    size_t scratch = device->capabilities.binary_scratch_bytes;
    return scratch ? clr_check_room_in_one_piece(scratch + USUAL_NEED, "a program's binary")
                   : CLARET_OK;
}

static claret_status attempt_binary(void *device)
{
    return clr_check_room_for_binary(device);
}

claret_status clr_make_room_for_binary(const claret_device *device)
{
    return clr_attempt_with_room(attempt_binary, (void *)device);
}

/* A build that the driver found in its own cache has loaded nothing. Only growth tells. */
void clr_compilation_end(const clr_compilation *compilation)
{
    if (compilation->loading && clr_resident_bytes() > compilation->resident + USUAL_NEED)
        compilation->loading->compiler_is_loaded = true;
}
