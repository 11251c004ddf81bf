#include "program/compiler_room.h"

#include "base/host_memory.h"
#include "runtime/pressure.h"

enum { USUAL_NEED = 64 << 20 };

static claret_status make_room(uint64_t bytes)
{
    return clr_make_host_room(bytes, "the driver's compiler");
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

/* A build that the driver found in its own cache has loaded nothing. Only growth tells. */
void clr_compilation_end(const clr_compilation *compilation)
{
    if (compilation->loading && clr_resident_bytes() > compilation->resident + USUAL_NEED)
        compilation->loading->compiler_is_loaded = true;
}
