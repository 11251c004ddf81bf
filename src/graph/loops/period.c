/* Finds where to cut a long loop whose turns cannot share a plan. A cut after whole turns gives the
 * same schedule each time, and a cut between turns leaves the fewest values to be stored. */
#include "base/alloc.h"
#include "graph/loops/find.h"

/* A value that is older than this counts as one from outside the loop. */
enum { FARTHEST_LINK = 48 };

typedef struct buffer_uses {
    int32_t first_write, last_write, last_mention; /* statements, or -1 */
} buffer_uses;

/* Leaves out offsets and extents, which may move with the loop's counter. */
static uint64_t fingerprint(buffer_uses *uses, const clr_tape *tape, int32_t index)
{
    const int64_t *inputs[1 + CLR_MOST_ARITY];
    uint64_t print = (uint64_t)tape->words[tape->marks[index].word];
    for (size_t i = clr_tape_inputs(inputs, tape, (size_t)index); i-- > 0;) {
        clr_taped_input input = clr_input_at(inputs[i]);
        uint64_t part = (uint64_t)input.dtype << 16 | (uint64_t)input.ndim << 8 | input.kind;
        if (input.kind == CLR_INPUT_ARRAY) {
            buffer_uses *own = &uses[input.buffer];
            int32_t age = index - own->last_write;
            if (own->last_write >= 0 && age <= FARTHEST_LINK) part |= (uint64_t)age << 24;
            own->last_mention = index;
            if (!i) own->last_write = index;
            if (!i && own->first_write < 0) own->first_write = index;
        }
        print = (print ^ part) * 0x9E3779B97F4A7C15U;
        print ^= print >> 29;
    }
    return print;
}

/* The least period of the tape's second half, or 0. At least two turns must agree. */
static int32_t find_period(const uint64_t *prints, int32_t count)
{
    for (int32_t period = 1; 2 * period + FARTHEST_LINK <= count; period++) {
        int32_t first = CLR_MAX(count / 2, period + FARTHEST_LINK), at = count;
        while (at > first && prints[at - 1] == prints[at - 1 - period])
            at--;
        if (at == first) return period;
    }
    return 0;
}

/* `crossing` becomes the bytes of the new values that a cut before each statement would store. */
static void count_crossing(double *crossing, const buffer_uses *uses, const clr_tape *tape)
{
    for (size_t i = 0; i < tape->buffer_count; i++) {
        const clr_taped_buffer *taped = &tape->buffers[i];
        if (uses[i].first_write < 0 || taped->has_memory) continue;
        size_t end = taped->is_dropped ? (size_t)uses[i].last_mention : tape->count;
        crossing[uses[i].first_write + 1] += (double)taped->bytes;
        crossing[end + 1] -= (double)taped->bytes;
    }
    for (size_t index = 1; index <= tape->count; index++)
        crossing[index] += crossing[index - 1];
}

/* The last turn may be unfinished, so the cut is in the one before. Among equals it keeps the phase
 * at which the tape starts. */
static int32_t choose_cut(const double *crossing, int32_t count, int32_t period)
{
    int32_t last = count - period, best = last / period * period;
    for (int32_t cut = last; cut > last - period; cut--)
        if (crossing[cut] < crossing[best]) best = cut;
    return best;
}

size_t clr_tape_find_rough_cut(size_t *period, const clr_tape *tape)
{
    /* A failure here only means that no loop is found. */
    size_t count = tape->count;
    double *crossing = calloc(1, (count + 2) * sizeof(double) + count * sizeof(uint64_t) +
                                     tape->buffer_count * sizeof(buffer_uses));
    if (!crossing) return 0;
    uint64_t *prints = (uint64_t *)(crossing + count + 2);
    buffer_uses *uses = (buffer_uses *)(prints + count);
    for (size_t i = 0; i < tape->buffer_count; i++)
        uses[i] = (buffer_uses){-1, -1, -1};
    for (size_t index = 0; index < count; index++)
        prints[index] = fingerprint(uses, tape, (int32_t)index);
    int32_t cut = 0;
    if ((*period = (size_t)find_period(prints, (int32_t)count))) {
        count_crossing(crossing, uses, tape);
        cut = choose_cut(crossing, (int32_t)count, (int32_t)*period);
    }
    free(crossing);
    return (size_t)cut;
}
