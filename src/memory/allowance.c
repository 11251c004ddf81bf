/* A pool's allowance grows when a block that it freed is soon asked for again, and shrinks when the
 * work moves on. */
#include "memory/allowance.h"

#include "base/alloc.h"

enum {
    FLOOR = 256 << 20,
    TIMES_ACTIVE = 2, /* enough for the temporaries of most expressions */
    TIMES_PEAK = 3,   /* a loop's temporaries may have several sizes, which are not alive at once */
};
static const double SHORTEST_HOLD = 1, LONGEST_ITERATION = 10;

clr_allowance clr_allowance_start(uint64_t device_bytes)
{
    return (clr_allowance){device_bytes, .floor = CLR_MIN(device_bytes / 16, FLOOR)};
}

uint64_t clr_allowance_bytes(const clr_allowance *allowance, uint64_t active)
{
    uint64_t wanted = allowance->floor + TIMES_ACTIVE * active + allowance->for_loop;
    uint64_t unused = allowance->device_bytes - CLR_MIN(active, allowance->device_bytes);
    return CLR_MAX(CLR_MIN(wanted, unused / 2), allowance->floor);
}

double clr_allowance_seconds(const clr_allowance *allowance)
{
    return CLR_MAX(SHORTEST_HOLD, 1.5 * allowance->longest_idle);
}

static void shrink(clr_allowance *allowance, uint64_t bytes)
{
    allowance->for_loop -= CLR_MIN(bytes, allowance->for_loop);
    if (!allowance->for_loop) allowance->loop_base = allowance->loop_peak = 0;
}

void clr_allowance_note_eviction(const clr_allowance *allowance, clr_evictions *of_class,
                                 uint64_t active, double idle_since)
{
    *of_class = (clr_evictions){of_class->count + 1, active, allowance->new_bytes, idle_since};
}

void clr_allowance_note_miss(clr_allowance *allowance, clr_evictions *of_class, uint64_t bytes,
                             uint64_t active, double now)
{
    double idle = now - of_class->idle_since;
    if (idle > LONGEST_ITERATION) of_class->count = 0;
    if (!of_class->count) {
        allowance->new_bytes += bytes;
        shrink(allowance, bytes); /* the work has moved on to other sizes */
        return;
    }
    of_class->count--;
    /* With other work in between, it may be chance. A loop will show it again at its next
     * iteration. */
    if (allowance->new_bytes - of_class->new_bytes >= bytes) return;
    if (!allowance->for_loop || of_class->active < allowance->loop_base)
        allowance->loop_base = of_class->active;
    allowance->loop_peak = CLR_MAX(allowance->loop_peak, active);
    allowance->for_loop = CLR_MIN(allowance->for_loop + bytes, TIMES_PEAK * allowance->loop_peak);
    allowance->longest_idle = CLR_MAX(allowance->longest_idle, idle);
}

/* When the arrays that outlived each iteration go, the loop is over. */
void clr_allowance_note_release(clr_allowance *allowance, uint64_t active)
{
    if (active < allowance->loop_base / 2) shrink(allowance, UINT64_MAX);
}

void clr_allowance_note_idle(clr_allowance *allowance, uint64_t bytes)
{
    shrink(allowance, bytes);
    if (bytes) allowance->longest_idle = 0;
}
