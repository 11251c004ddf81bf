/* Finds a loop by trying periods at one statement, and following each as far as it holds. */
#include "graph/loops/find.h"

#include "base/alloc.h"

#include <limits.h>

enum {
    /* A shorter loop is left unrolled, where it can fuse with what is around it. */
    FEWEST_TURNS = 6,
    ENOUGH_TURNS = 16,
    ENOUGH_STATEMENTS = 128,
    MOST_FUSED_UNROLLED = 400, /* statements on whole arrays, which one kernel takes as they are */
    SHORT_LIFE = 2,
    NOT_BORN = INT_MIN,
};

/* A buffer is born at a write that is its first mention, if it had no memory. */
typedef struct lifetime {
    int32_t birth, last_mention;
    int32_t first_seen, last_written; /* for a look at one turn */
} lifetime;

typedef struct finder {
    const clr_tape *tape;
    lifetime *lives;
} finder;

static void follow_lives(const finder *f)
{
    const clr_tape *tape = f->tape;
    const int64_t *inputs[1 + CLR_MOST_ARITY];
    for (size_t i = 0; i < tape->buffer_count; i++)
        f->lives[i] = (lifetime){NOT_BORN, -1, -1, -1};
    for (int32_t index = 0; index < (int32_t)tape->count; index++) {
        for (size_t i = clr_tape_inputs(inputs, tape, (size_t)index); i-- > 0;) {
            clr_taped_input input = clr_input_at(inputs[i]);
            if (input.kind != CLR_INPUT_ARRAY) continue;
            lifetime *life = &f->lives[input.buffer];
            if (!i && life->last_mention < 0 && !tape->buffers[input.buffer].has_memory)
                life->birth = index;
            life->last_mention = index;
        }
    }
}

static bool is_successor(const finder *f, int32_t early, int32_t late, int32_t period)
{
    const lifetime *a = &f->lives[early], *b = &f->lives[late];
    const clr_taped_buffer *buffers = f->tape->buffers;
    return a->birth != NOT_BORN && b->birth == a->birth + period &&
           b->last_mention == a->last_mention + period && a->last_mention - a->birth < 2 * period &&
           buffers[early].is_dropped && buffers[late].is_dropped &&
           buffers[early].bytes == buffers[late].bytes;
}

/* The words are those of one input in three turns. */
static bool input_repeats(const finder *f, const int64_t *a, const int64_t *b, const int64_t *c,
                          int32_t period)
{
    clr_taped_input x = clr_input_at(a), y = clr_input_at(b), z = clr_input_at(c);
    if (memcmp(&x, &y, offsetof(clr_taped_input, buffer)) != 0 ||
        memcmp(&x, &z, offsetof(clr_taped_input, buffer)) != 0)
        return false;
    if (x.kind == CLR_INPUT_NUMBER) return true;
    for (int word = 2; word < 2 + 2 * x.ndim; word++)
        if (a[word] != b[word] || a[word] != c[word]) return false;
    if (x.kind == CLR_INPUT_ARRAY && x.buffer == y.buffer && y.buffer == z.buffer)
        return b[1] - a[1] == c[1] - b[1];
    return a[1] == b[1] && a[1] == c[1] &&
           (x.kind != CLR_INPUT_ARRAY || (is_successor(f, x.buffer, y.buffer, period) &&
                                          is_successor(f, y.buffer, z.buffer, period)));
}

/* Whether the statement is repeated in the next two turns. */
static bool repeats(const finder *f, size_t index, size_t period)
{
    const clr_tape *tape = f->tape;
    if (index + 2 * period >= tape->count) return false;
    const int64_t *a = tape->words + tape->marks[index].word;
    const int64_t *b = tape->words + tape->marks[index + period].word;
    const int64_t *c = tape->words + tape->marks[index + 2 * period].word;
    clr_taped_statement statement = clr_statement_at(a);
    size_t word = 0;
    for (; word <= (statement.kind == CLR_NODE_REDUCE); word++)
        if (a[word] != b[word] || a[word] != c[word]) return false;
    for (size_t i = 0; i <= statement.arity; i++, word += clr_input_words(clr_input_at(a + word)))
        if (!input_repeats(f, a + word, b + word, c + word, (int32_t)period)) return false;
    return true;
}

/* Gives a statement before which all repeat, from `index` on, given that the two turns before that
 * do. It is quicker than asking each: their words must go on changing by the same amounts, and each
 * new buffer must have a successor. */
static size_t skip_repeats(const finder *f, size_t index, size_t period)
{
    const clr_tape *tape = f->tape;
    const clr_tape_mark *marks = tape->marks;
    const uint64_t *words = (const uint64_t *)tape->words;
    size_t word = marks[index].word, apart = marks[index + period].word - word;
    while (word + 2 * apart < tape->word_count &&
           words[word] + words[word + 2 * apart] == 2 * words[word + apart])
        word++;
    uint32_t buffer = marks[index - period].buffer;
    const uint32_t born = marks[index].buffer - buffer;
    while (born && buffer + born < tape->buffer_count &&
           is_successor(f, (int32_t)buffer, (int32_t)(buffer + born), (int32_t)period))
        buffer++;
    while (marks[index + 1].word <= word && (!born || marks[index + period + 1].buffer <= buffer))
        index++;
    return index;
}

/* The statement of a turn before which the fewest bytes are carried; among equals, the first. A
 * value that is soon used is a temporary, which would otherwise not be stored, so it counts for
 * more. None may be carried twice. */
static size_t choose_start(const finder *f, size_t first, size_t period)
{
    double *carried = calloc(3 * period + 1, sizeof *carried);
    if (!carried) return first;
    const int64_t *inputs[1 + CLR_MOST_ARITY];
    size_t *twice = calloc(3 * period + 1, sizeof *twice);
    for (size_t place = 0; twice && place < period; place++) {
        clr_tape_inputs(inputs, f->tape, first + period + place);
        int32_t target = clr_input_at(inputs[0]).buffer;
        const lifetime *life = &f->lives[target];
        if (life->birth != (int32_t)(first + period + place)) continue;
        size_t age = (size_t)(life->last_mention - life->birth);
        double bytes = (double)f->tape->buffers[target].bytes * (age <= SHORT_LIFE ? 1.25 : 1);
        carried[place + 1] += bytes;
        carried[place + 1 + age] -= bytes;
        for (size_t cut = place + 1; cut + period <= place + age; cut++)
            twice[cut % period]++;
    }
    for (size_t place = 1; place < 3 * period; place++)
        carried[place] += carried[place - 1];
    size_t best = 0;
    for (size_t place = 0; twice && place < period; place++) {
        carried[place] += carried[place + period] + carried[place + 2 * period];
        if (!twice[place] && (twice[best] || carried[place] < carried[best])) best = place;
    }
    free(carried);
    free(twice);
    return first + best;
}

typedef struct turn_summary {
    bool carries_twice;
    bool overwrites; /* the same part of a shared buffer in each turn, before it reads any */
    bool has_only_whole_arrays; /* among those that it writes; and it has no reduction */
} turn_summary;

static bool is_whole(const clr_tape *tape, const int64_t *word)
{
    clr_taped_input input = clr_input_at(word);
    size_t elements = (size_t)clr_shape_count((claret_shape){input.ndim, word + 2});
    return elements * claret_dtype_size(input.dtype) == tape->buffers[input.buffer].bytes;
}

static turn_summary summarise(const finder *f, clr_loop loop)
{
    turn_summary summary = {false, false, true};
    const int64_t *inputs[1 + CLR_MOST_ARITY];
    int32_t start = (int32_t)loop.start, end = (int32_t)(loop.start + loop.period);
    for (size_t i = 0; i < f->tape->buffer_count; i++)
        f->lives[i].first_seen = f->lives[i].last_written = -1;
    for (int32_t index = start; index < end; index++) {
        clr_tape_inputs(inputs, f->tape, (size_t)index);
        f->lives[clr_input_at(inputs[0]).buffer].last_written = index;
        summary.has_only_whole_arrays &=
            clr_tape_statement(f->tape, (size_t)index).kind != CLR_NODE_REDUCE;
    }
    for (int32_t index = start; index < end; index++) {
        const int64_t *next[1 + CLR_MOST_ARITY];
        clr_tape_inputs(next, f->tape, (size_t)index + loop.period);
        for (size_t i = clr_tape_inputs(inputs, f->tape, (size_t)index); i-- > 0;) {
            clr_taped_input input = clr_input_at(inputs[i]);
            if (input.kind != CLR_INPUT_ARRAY) continue;
            lifetime *life = &f->lives[input.buffer];
            bool is_shared = life->last_mention >= 2 * end - start;
            summary.carries_twice |= !is_shared && life->birth < 2 * start - end;
            summary.overwrites |=
                !i && is_shared && life->first_seen < 0 && next[0][1] == inputs[0][1];
            summary.has_only_whole_arrays &=
                (is_shared && life->last_written < 0) || is_whole(f->tape, inputs[i]);
            life->first_seen = index;
        }
    }
    return summary;
}

static clr_loop follow_period(const finder *f, size_t anchor, size_t period, bool goes_on)
{
    size_t first = anchor, end = anchor;
    while (repeats(f, end, period))
        if (++end == anchor + 2 * period) end = skip_repeats(f, end, period);
    if (end == anchor) return (clr_loop){0};
    while (first && repeats(f, first - 1, period))
        first--;
    if (end - first < (goes_on ? 1 : FEWEST_TURNS - 2) * period) return (clr_loop){0};
    clr_loop loop = {goes_on ? first : choose_start(f, first, period), period, 0};
    turn_summary summary = summarise(f, loop);
    if (summary.carries_twice) return (clr_loop){0};
    loop.turns = (end - loop.start) / period + 2 - summary.overwrites;
    size_t statements = loop.turns * period;
    bool is_long = summary.has_only_whole_arrays
                       ? statements > MOST_FUSED_UNROLLED
                       : loop.turns >= ENOUGH_TURNS || statements >= ENOUGH_STATEMENTS;
    return goes_on || is_long ? loop : (clr_loop){0};
}

static clr_loop search(const finder *f, size_t first, size_t end)
{
    if (end - first < ENOUGH_TURNS) return (clr_loop){0};
    size_t middle = first + (end - first) / 2;
    for (size_t period = 1; period <= (end - first) / FEWEST_TURNS; period++) {
        clr_loop loop = follow_period(f, middle - period, period, false);
        if (loop.turns) return loop;
    }
    clr_loop loop = search(f, first, middle);
    return loop.turns ? loop : search(f, middle, end);
}

/* What the first turn takes over from earlier work counts as born a turn before its successor. */
static void inherit_births(const finder *f, size_t period)
{
    const int64_t *early[1 + CLR_MOST_ARITY], *late[1 + CLR_MOST_ARITY];
    for (size_t index = 0; index < period; index++) {
        size_t count = clr_tape_inputs(early, f->tape, index);
        if (clr_tape_inputs(late, f->tape, index + period) != count) return;
        for (size_t i = 0; i < count; i++) {
            clr_taped_input a = clr_input_at(early[i]), b = clr_input_at(late[i]);
            if (a.kind != CLR_INPUT_ARRAY || b.kind != CLR_INPUT_ARRAY || a.buffer == b.buffer)
                continue;
            int32_t birth = f->lives[b.buffer].birth;
            if (f->lives[a.buffer].birth == NOT_BORN && birth >= 0 && birth < (int32_t)period)
                f->lives[a.buffer].birth = birth - (int32_t)period;
        }
    }
}

clr_loop clr_tape_find_loop(const clr_tape *tape, size_t period)
{
    bool may_go_on = period && tape->count >= 3 * period;
    if (!may_go_on && tape->count < ENOUGH_TURNS) return (clr_loop){0};
    /* A failure here only means that no loop is found. */
    finder f = {tape, malloc(tape->buffer_count * sizeof *f.lives)};
    if (!f.lives) return (clr_loop){0};
    clr_loop loop = {0};
    if (may_go_on) {
        follow_lives(&f);
        inherit_births(&f, period);
        loop = follow_period(&f, 0, period, true);
    }
    if (!loop.turns) {
        follow_lives(&f);
        loop = search(&f, 0, tape->count);
    }
    free(f.lives);
    return loop;
}
