/* A meeting takes over a microsecond, so stages that share no memory go without one. */
#include "graph/kernels/meeting.h"

bool clr_is_a_meeting(const clr_nest *nests, size_t count)
{
    for (const clr_nest *nest = nests; nest < nests + count; nest++)
        if (nest->groups > 1 && (nest->use == CLR_AMONG_MEMBERS || nest->use == CLR_IN_SEQUENCE))
            return true;
    return false;
}

static bool is_in_memory(const clr_reference *reference)
{
    return reference->is_used && reference->head >= 0;
}

/* The windows of one buffer are blocks of their own, but the loop has kept them apart. */
static bool conflict(const clr_nest *a, const clr_nest *b)
{
    const clr_reference *x = a->stage->references, *x_end = x + a->stage->reference_count;
    for (; x < x_end; x++) {
        const clr_reference *y = b->stage->references, *y_end = y + b->stage->reference_count;
        for (; is_in_memory(x) && y < y_end; y++)
            if (is_in_memory(y) && (clr_is_store(x) || clr_is_store(y)) &&
                clr_block_of(a->planner, x) == clr_block_of(a->planner, y))
                return true;
    }
    return false;
}

bool clr_must_meet(const clr_nest *first, const clr_nest *nest)
{
    for (const clr_nest *earlier = first; earlier < nest; earlier++)
        if ((earlier->groups > 1 || nest->groups > 1) && conflict(earlier, nest)) return true;
    return false;
}
