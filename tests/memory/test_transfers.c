/* Reads, writes, copies and fills, against the same steps on a host array of bytes. */
#include "support/memory.h"

enum { BYTES = 2048, ROUNDS = 300 };

/* A sub-buffer at an odd offset, and what it should hold. */
typedef struct twin {
    claret_buffer *buffer;
    uint8_t bytes[BYTES];
} twin;

static void start_twin(twin *t, claret_queue *queue, uint64_t *seed)
{
    claret_buffer *base;
    OK(claret_buffer_create(&base, queue, BYTES + 3, NULL));
    OK(claret_buffer_sub(&t->buffer, base, 3, BYTES));
    claret_buffer_release(base);
    fill_randomly(t->bytes, BYTES, seed);
    OK(claret_buffer_write(t->buffer, queue, 0, t->bytes, BYTES, NULL));
}

TEST(copies_move_like_memmove)
{
    uint64_t seed = 1;
    claret_queue *queue = QUEUE(.out_of_order = true);
    twin t;
    start_twin(&t, queue, &seed);
    for (int round = 0; round < ROUNDS; round++) {
        size_t bytes = random_below(BYTES / 2, &seed);
        size_t to = random_below(BYTES - bytes + 1, &seed), from = random_below(BYTES / 2, &seed);
        OK(claret_buffer_copy(t.buffer, queue, to, t.buffer, from, bytes, NULL));
        memmove(t.bytes + to, t.bytes + from, bytes);
        assert_bytes(t.buffer, t.bytes);
        fill_randomly(t.bytes + from, 64, &seed);
        OK(claret_buffer_write(t.buffer, queue, from, t.bytes + from, 64, NULL));
    }
    claret_buffer_release(t.buffer);
    claret_queue_release(queue);
}

TEST(a_pattern_of_any_size_fills_from_any_offset)
{
    static const size_t sizes[] = {1, 2, 3, 4, 12, 16, 128, 256};
    uint64_t seed = 2;
    claret_queue *queue = QUEUE(.out_of_order = true);
    twin t;
    start_twin(&t, queue, &seed);
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t pattern[256];
        size_t size = sizes[round % CLR_COUNT(sizes)];
        size_t bytes = size * random_below(BYTES / 2 / size, &seed);
        size_t offset = round % 3 ? random_below(BYTES / 2, &seed) : 125; /* 128 in the base */
        fill_randomly(pattern, size, &seed);
        OK(claret_buffer_fill(t.buffer, queue, offset, bytes, pattern, size, NULL));
        for (size_t i = 0; i < bytes; i++)
            t.bytes[offset + i] = pattern[i % size];
        memset(pattern, 0, size);
        assert_bytes(t.buffer, t.bytes);
    }
    claret_buffer_release(t.buffer);
    claret_queue_release(queue);
}

static claret_rect_place random_place(const size_t extent[3], uint64_t *seed)
{
    claret_rect_place place = {
        {random_below(4, seed), random_below(3, seed), random_below(2, seed)}, 0, 0};
    if (random_below(4, seed)) place.row_pitch = extent[0] + random_below(8, seed);
    if (random_below(4, seed))
        place.slice_pitch =
            (place.row_pitch ? place.row_pitch : extent[0]) * (extent[1] + random_below(3, seed));
    return place;
}

static size_t byte_at(const claret_rect_place *place, const size_t extent[3], size_t index)
{
    size_t row = place->row_pitch ? place->row_pitch : extent[0];
    size_t slice = place->slice_pitch ? place->slice_pitch : row * extent[1];
    return place->origin[0] + index % extent[0] +
           (place->origin[1] + index / extent[0] % extent[1]) * row +
           (place->origin[2] + index / extent[0] / extent[1]) * slice;
}

static void move_on_host(uint8_t *target, const uint8_t *source, const claret_rect *rect)
{
    uint8_t before[BYTES];
    memcpy(before, source, BYTES);
    for (size_t i = 0; i < rect->extent[0] * rect->extent[1] * rect->extent[2]; i++)
        target[byte_at(&rect->target, rect->extent, i)] =
            before[byte_at(&rect->source, rect->extent, i)];
}

TEST(boxes_move_in_every_direction)
{
    uint64_t seed = 3;
    claret_queue *q = shared_queue();
    twin a, b;
    start_twin(&a, q, &seed);
    start_twin(&b, q, &seed);
    for (int round = 0; round < ROUNDS; round++) {
        claret_rect rect = {.extent = {random_below(13, &seed), 1 + random_below(5, &seed),
                                       1 + random_below(4, &seed)}};
        rect.target = random_place(rect.extent, &seed);
        rect.source = random_place(rect.extent, &seed);
        uint8_t host[BYTES], wanted[BYTES];
        fill_randomly(host, BYTES, &seed);
        memcpy(wanted, host, BYTES);
        OK(claret_buffer_write_rect(a.buffer, q, host, &rect, NULL));
        move_on_host(a.bytes, host, &rect);
        OK(claret_buffer_copy_rect(a.buffer, q, a.buffer, &rect, NULL));
        move_on_host(a.bytes, a.bytes, &rect);
        OK(claret_buffer_copy_rect(b.buffer, q, a.buffer, &rect, NULL));
        move_on_host(b.bytes, a.bytes, &rect);
        OK(claret_buffer_read_rect(b.buffer, q, host, &rect, NULL));
        move_on_host(wanted, b.bytes, &rect);
        assert_memory_equal(host, wanted, BYTES);
        assert_bytes(a.buffer, a.bytes);
        assert_bytes(b.buffer, b.bytes);
    }
    claret_buffer_release(a.buffer);
    claret_buffer_release(b.buffer);
}

TEST(transfers_that_do_not_wait_touch_the_host_only_in_their_turn)
{
    claret_queue *other = new_queue(NULL);
    claret_buffer *buffer = new_buffer(4, "old");
    claret_event *gate = new_user_event(), *read;
    char in[4] = "???", out[4] = "---";
    OK(claret_buffer_write(buffer, shared_queue(), 0, in, 4,
                           TRANSFER_OPTIONS(AFTER(gate), .no_wait = true)));
    OK(claret_buffer_read(buffer, other, 0, out, 4,
                          TRANSFER_OPTIONS(.event = &read, .no_wait = true)));
    claret_buffer_release(buffer);
    give_time_to(other);
    assert_string_equal(out, "---");
    memcpy(in, "new", 4);
    OK(claret_event_complete(gate));
    OK(claret_event_wait(read));
    assert_string_equal(out, "new");
    claret_event_release(gate);
    claret_event_release(read);
    claret_queue_release(other);
}

/* Four elements on each side, dense or not. */
typedef struct sides {
    claret_array *base, *view;
    int64_t device_step, host_step;
} sides;

static sides new_sides(int variant)
{
    sides s = {new_ramp(shared_queue(), 8, 0), NULL, variant & 1 ? -2 : 1, variant & 2 ? -2 : 1};
    s.view = new_slice(s.base, s.device_step > 0 ? 4 : 7, s.device_step);
    return s;
}

static void check_round_trip(const sides *s, const int32_t *out, size_t first)
{
    int32_t device[8];
    OK(claret_download(s->base, device, sizeof device));
    assert_int_equal(device[2], 2);
    for (int i = 0; i < 4; i++) {
        int64_t at = (int64_t)first + i * s->host_step;
        assert_int_equal(device[(s->device_step > 0 ? 4 : 7) + i * s->device_step], 100 + at);
        assert_int_equal(out[at], 100 + at);
    }
    assert_int_equal(out[6], 0);
}

TEST(views_cross_with_any_strides_on_either_side)
{
    for (int variant = 0; variant < 8; variant++) {
        sides s = new_sides(variant);
        bool no_wait = variant & 4;
        int32_t in[8] = {0}, out[8] = {0}, wanted[8] = {100, 101, 102, 103, 104, 105, 106, 107};
        size_t first = s.host_step > 0 ? 0 : 7;
        int64_t stride = 4 * s.host_step;
        claret_event *gate = new_user_event(), *written, *read;
        if (!no_wait) memcpy(in, wanted, sizeof in);
        if (!no_wait) OK(claret_event_complete(gate));
        OK(claret_array_write(s.view, in + first, &stride,
                              TRANSFER_OPTIONS(CLARET_EVENTS(gate), &written, no_wait)));
        OK(claret_array_read(s.view, out + first, &stride,
                             TRANSFER_OPTIONS(.event = &read, .no_wait = no_wait)));
        if (no_wait) {
            assert_int_equal(claret_event_poll(written), CLARET_EVENT_QUEUED);
            memcpy(in, wanted, sizeof in);
            OK(claret_event_complete(gate));
            OK(claret_event_wait(read));
        }
        assert_int_equal(out[first], wanted[first]);
        check_round_trip(&s, out, first);
        claret_event_release(gate);
        claret_event_release(written);
        claret_event_release(read);
        RELEASE(s.base, s.view);
    }
}

static void fail_gate(claret_event *gate, claret_event *dependent)
{
    OK(claret_event_fail(gate, CLARET_ERROR_IO, "no input"));
    FAILS(CLARET_ERROR_IO, "no input", claret_event_wait(dependent));
    claret_event_release(gate);
    claret_event_release(dependent);
}

TEST(a_failed_wait_list_leaves_the_target_as_it_was)
{
    int32_t in[8] = {9, 9, 9, 9, 9, 9, 9, 9};
    for (int variant = 0; variant < 6; variant++) {
        sides s = new_sides(variant);
        claret_buffer *buffer = claret_array_buffer(s.base);
        claret_event *gate = new_user_event(), *event;
        const claret_command_options *gated = COMMAND(CLARET_EVENTS(gate), &event);
        if (variant < 4)
            OK(claret_array_write(s.view, in + (s.host_step > 0 ? 0 : 7),
                                  (int64_t[]){4 * s.host_step},
                                  TRANSFER_OPTIONS(gated->after, &event, true)));
        if (variant == 4) OK(claret_buffer_copy(buffer, shared_queue(), 4, buffer, 0, 28, gated));
        if (variant == 5) OK(claret_buffer_fill(buffer, shared_queue(), 0, 30, in, 3, gated));
        fail_gate(gate, event);
        assert_ramp(s.base, 0);
        RELEASE(s.base, s.view);
    }
}

TEST(an_empty_transfer_keeps_its_wait_list_and_its_event)
{
    claret_buffer *empty = new_buffer(0, NULL);
    claret_event *gate = new_user_event(), *event;
    OK(claret_buffer_read(empty, shared_queue(), 0, NULL, 0,
                          TRANSFER_OPTIONS(CLARET_EVENTS(gate), &event, true)));
    assert_int_equal(claret_event_poll(event), CLARET_EVENT_QUEUED);
    fail_gate(gate, event);
    claret_buffer_release(empty);
}

TEST(bad_ranges_and_pitches_are_refused)
{
    claret_queue *q = shared_queue();
    char host[64] = "unchanged";
    claret_buffer *buffer = new_buffer(sizeof host, host);
    claret_event *event = (claret_event *)host;
    FAILS(CLARET_ERROR_VALUE, "5 bytes at offset 60 reach outside a buffer of 64",
          claret_buffer_write(buffer, q, 60, host, 5, TRANSFER_OPTIONS(.event = &event)));
    assert_null(event);
    FAILS(CLARET_ERROR_VALUE, "outside", claret_buffer_read(buffer, q, SIZE_MAX, host, 2, NULL));
    FAILS(CLARET_ERROR_VALUE, "host pointer", claret_buffer_read(buffer, q, 0, NULL, 2, NULL));
    FAILS(CLARET_ERROR_VALUE, "outside", claret_buffer_copy(buffer, q, 0, buffer, 1, 64, NULL));
    FAILS(CLARET_ERROR_VALUE, "patterns of 3", claret_buffer_fill(buffer, q, 0, 8, host, 3, NULL));
    FAILS(CLARET_ERROR_VALUE, "patterns of 0", claret_buffer_fill(buffer, q, 0, 8, host, 0, NULL));
    static const struct {
        const char *words;
        claret_rect rect;
    } cases[] = {
        {"row pitch of 3", {{4, 2, 1}, .target.row_pitch = 3}},
        {"slice pitch of 4", {{4, 2, 2}, .source.slice_pitch = 4}},
        {"slice pitch of 9", {{4, 2, 2}, .target.slice_pitch = 9}},
        {"outside", {{4, 2, 2}, .target.origin = {1, 0, 6}}},
        {"past any memory", {{4, 3, 1}, .source.row_pitch = SIZE_MAX / 2}},
        {"past any memory", {{4, SIZE_MAX / 2, 1}, .target.origin = {0}}},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        FAILS(CLARET_ERROR_VALUE, cases[i].words,
              claret_buffer_write_rect(buffer, q, "other", &cases[i].rect, NULL));
    assert_bytes(buffer, host);
    claret_buffer_release(buffer);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_move_like_memmove),
        cmocka_unit_test(a_pattern_of_any_size_fills_from_any_offset),
        cmocka_unit_test(boxes_move_in_every_direction),
        cmocka_unit_test(transfers_that_do_not_wait_touch_the_host_only_in_their_turn),
        cmocka_unit_test(views_cross_with_any_strides_on_either_side),
        cmocka_unit_test(a_failed_wait_list_leaves_the_target_as_it_was),
        cmocka_unit_test(an_empty_transfer_keeps_its_wait_list_and_its_event),
        cmocka_unit_test(bad_ranges_and_pitches_are_refused),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
