/* Makes a loop's first turn stand for all of them. The views of a buffer that move together become
 * a buffer of their own, a window, so the planner sees nothing move. */
#include "graph/loops/turn.h"

#include "base/alloc.h"

/* An array that a statement of the turn writes or reads. */
typedef struct mention {
    int64_t *word;
    int32_t buffer;
    int64_t step;
    bool writes, is_gathered;
} mention;

typedef struct maker {
    clr_turn *turn;
    const clr_tape *tape;
    clr_loop loop;
    int32_t *places; /* of the tape's buffers in the turn, or -1 */
    mention *mentions;
    size_t mention_count;
} maker;

static int32_t buffer_in_turn(const maker *m, size_t turn, size_t index, size_t input)
{
    const int64_t *inputs[1 + CLR_MOST_ARITY];
    clr_tape_inputs(inputs, m->tape, m->loop.start + turn * m->loop.period + index);
    return clr_input_at(inputs[input]).buffer;
}

static void carry(const maker *m, int32_t own, int32_t source)
{
    clr_turn *turn = m->turn;
    turn->is_sound &= !turn->traits[source].is_result;
    turn->traits[source].is_result = true;
    turn->traits[own] = (clr_buffer_traits){.bytes = turn->traits[own].bytes,
                                            .has_memory = true,
                                            .is_spare = true,
                                            .carried_from = source};
    size_t index = 0;
    for (const mention *birth = m->mentions; !birth->writes || birth->buffer != source; birth++)
        index += birth->writes;
    turn->origins[own].last = buffer_in_turn(m, m->loop.turns - 1, index, 0);
}

static void list_mentions(maker *m)
{
    const int64_t *own[1 + CLR_MOST_ARITY], *first[1 + CLR_MOST_ARITY], *next[1 + CLR_MOST_ARITY];
    for (size_t index = 0; index < m->loop.period; index++) {
        size_t count = clr_tape_inputs(own, &m->turn->tape, index);
        if (clr_tape_inputs(first, m->tape, m->loop.start + index) != count ||
            clr_tape_inputs(next, m->tape, m->loop.start + m->loop.period + index) != count)
            __builtin_unreachable(); /* The turns make the same calls. */
        bool gathers = clr_tape_statement(&m->turn->tape, index).kind == CLR_NODE_GATHER;
        /* A statement reads before it writes. */
        for (size_t i = count; i-- > 0;) {
            clr_taped_input input = clr_input_at(own[i]);
            if (input.kind != CLR_INPUT_ARRAY) continue;
            m->mentions[m->mention_count++] = (mention){
                (int64_t *)own[i], input.buffer, next[i][1] - first[i][1], !i, gathers && i == 1};
            /* For now, `last` is the buffer that takes its place in the second turn. */
            m->turn->origins[input.buffer] =
                (clr_turn_origin){clr_input_at(first[i]).buffer, clr_input_at(next[i]).buffer, 0};
        }
    }
}

/* The next turn overwrites such a buffer before anything reads it, and one always follows. */
static bool is_scratch(const maker *m, int32_t buffer)
{
    bool was_read = false;
    for (const mention *at = m->mentions; at < m->mentions + m->mention_count; at++) {
        if (at->buffer != buffer) continue;
        if (at->step || (at->writes && was_read)) return false;
        was_read |= !at->writes;
    }
    return true;
}

static void assign_roles(const maker *m, const clr_buffer_traits *traits)
{
    clr_turn *turn = m->turn;
    for (int32_t i = 0; i < (int32_t)turn->tape.buffer_count; i++) {
        const clr_turn_origin *origin = &turn->origins[i];
        clr_buffer_traits *own = &turn->traits[i];
        *own = (clr_buffer_traits){.bytes = traits[origin->first].bytes, .carried_from = -1};
        if (origin->last != origin->first) continue;
        own->has_memory = true;
        own->is_result = turn->tape.buffers[i].is_written && !is_scratch(m, i);
        own->is_fixed = traits[origin->first].is_fixed;
        own->misalignment = traits[origin->first].misalignment;
    }
    for (int32_t i = 0; i < (int32_t)turn->tape.buffer_count; i++) {
        clr_turn_origin *origin = &turn->origins[i];
        if (origin->last == origin->first) continue;
        if (m->places[origin->last] >= 0)
            carry(m, i, m->places[origin->last]);
        else
            origin->first = origin->last = -1;
    }
}

/* The elements that it reaches in so many turns. False if that takes too many axes. */
static bool read_layout(clr_layout *layout, const mention *of, size_t turns)
{
    clr_taped_layout(layout, of->word);
    if (layout->ndim == CLARET_MAX_DIMS) return false;
    layout->shape[layout->ndim] = (int64_t)turns;
    layout->strides[layout->ndim++] = of->step;
    return true;
}

/* Windows of one buffer are planned as separate memory, which they must then be. */
static bool can_be_parted(const maker *m, const mention *a, const mention *b)
{
    clr_layout x, y;
    if (!read_layout(&x, a, m->loop.turns) || !read_layout(&y, b, m->loop.turns) || a->is_gathered)
        return false;
    return a->step == b->step || !(a->writes || b->writes) || !clr_layout_may_overlap(&x, &y, 0) ||
           !clr_layout_may_overlap(&y, &x, 0);
}

/* Gives the mentions that move with this one to a new buffer. */
static void make_window(const maker *m, mention *first)
{
    clr_turn *turn = m->turn;
    int32_t whole = first->buffer, window = (int32_t)turn->tape.buffer_count++;
    const mention *end = m->mentions + m->mention_count;
    clr_span span = {INT64_MAX, 0};
    bool is_written = false;
    for (const mention *at = first; at < end; at++) {
        if (at->buffer != whole || at->step != first->step) continue;
        clr_layout layout;
        clr_taped_layout(&layout, at->word);
        clr_span own = clr_layout_span(&layout);
        span = (clr_span){CLR_MIN(span.low, own.low), CLR_MAX(span.high, own.high)};
        is_written |= at->writes;
    }
    for (mention *at = first; at < end; at++) {
        if (at->buffer != whole || at->step != first->step) continue;
        clr_taped_input input = clr_input_at(at->word);
        at->buffer = input.buffer = window;
        memcpy(at->word, &input, sizeof input);
        at->word[1] -= span.low;
    }
    int64_t misalignment =
        first->step % 16 ? 1 : (turn->traits[whole].misalignment + span.low) % 16;
    turn->tape.buffers[window] = (clr_taped_buffer){.bytes = (size_t)(span.high - span.low)};
    turn->traits[window] = (clr_buffer_traits){.bytes = span.high - span.low,
                                               .step = first->step,
                                               .carried_from = -1,
                                               .has_memory = true,
                                               .is_result = is_written,
                                               .is_fixed = true,
                                               .is_window = true,
                                               .misalignment = (uint8_t)misalignment};
    turn->origins[window] = (clr_turn_origin){turn->origins[whole].first, -1, span.low};
}

static void make_windows(const maker *m)
{
    mention *end = m->mentions + m->mention_count;
    for (const mention *moving = m->mentions; moving < end; moving++) {
        int32_t whole = moving->buffer;
        if (!moving->step || m->turn->traits[whole].is_window) continue;
        for (const mention *a = m->mentions; a < end; a++)
            for (const mention *b = m->mentions; a->buffer == whole && b < end; b++)
                m->turn->is_sound &= b->buffer != whole || can_be_parted(m, a, b);
        for (mention *at = m->mentions; at < end; at++)
            if (at->buffer == whole) make_window(m, at);
        m->turn->traits[whole] = (clr_buffer_traits){.carried_from = -1};
        m->turn->origins[whole] = (clr_turn_origin){-1, -1, 0};
    }
}

static void find_varying(const maker *m)
{
    const uint64_t *numbers = m->tape->numbers + m->tape->marks[m->loop.start].number;
    size_t count = m->turn->tape.number_count;
    for (size_t turn = 1; turn < m->loop.turns; turn++)
        for (size_t i = 0; i < count; i++)
            m->turn->varies[i] |= numbers[turn * count + i] != numbers[i];
}

claret_status clr_turn_create(clr_turn *turn, const clr_tape *tape, const clr_buffer_traits *traits,
                              clr_loop loop)
{
    size_t mentions = loop.period * (1 + CLR_MOST_ARITY);
    *turn = (clr_turn){.is_sound = true,
                       .traits = clr_alloc_zeroed(2 * mentions, sizeof *turn->traits),
                       .origins = clr_alloc_zeroed(2 * mentions, sizeof *turn->origins),
                       .varies = clr_alloc_zeroed(loop.period, CLR_MOST_NUMBERS)};
    maker m = {turn,
               tape,
               loop,
               clr_alloc(tape->buffer_count * sizeof *m.places),
               clr_alloc(mentions * sizeof *m.mentions),
               0};
    claret_status status =
        turn->traits && turn->origins && turn->varies && m.places && m.mentions
            ? clr_tape_copy(&turn->tape, m.places, tape, loop.start, loop.start + loop.period)
            : CLARET_ERROR_MEMORY;
    if (!status)
        status = clr_reserve(&turn->tape.buffers, &turn->tape.buffer_room, 2 * mentions,
                             sizeof *turn->tape.buffers);
    if (!status) {
        list_mentions(&m);
        assign_roles(&m, traits);
        make_windows(&m);
        find_varying(&m);
    }
    free(m.places);
    free(m.mentions);
    return status;
}

void clr_turn_free(clr_turn *turn)
{
    clr_tape_free(&turn->tape);
    free(turn->traits);
    free(turn->origins);
    free(turn->varies);
}
