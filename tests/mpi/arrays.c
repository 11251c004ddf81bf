/* Sending, gathering and reducing arrays among the ranks. */
#include "ranks.h"

#define EXPECT(array, first, step) expect(array, first, step, __LINE__)

static void expect(const claret_array *array, int64_t first, int64_t step, int line)
{
    const int64_t *host = fetched(array);
    for (int64_t i = 0; i < claret_array_size(array); i++)
        if (host[i] != first + i * step)
            fail_at(__FILE__, line, "element %ld is %ld, not %ld", i, host[i], first + i * step);
}

static void pass_around(void)
{
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    claret_array *own = integers(rank * 10000L, 1, CLARET_SHAPE(2000));
    claret_array *got = integers(-1, 0, CLARET_SHAPE(2000));
    OK(claret_mpi_exchange(group, sliced(got, 1, 2000, 2), previous,
                           sliced(own, 999, CLARET_NONE, -1), next));
    EXPECT(sliced(got, 1, 2000, 2), previous * 10000L + 999, -1);
    EXPECT(sliced(got, 0, 2000, 2), -1, 0);

    OK(claret_mpi_exchange(group, own, previous, own, next));
    EXPECT(own, previous * 10000L, 1);
    OK(claret_mpi_exchange(group, sliced(own, 1500, 2000, 1), next, sliced(own, 3, 503, 1),
                           previous));
    EXPECT(sliced(own, 1500, 2000, 1), rank * 10000L + 3, 1);
    OK(claret_mpi_exchange(group, sliced(got, 0, 0, 1), previous, sliced(own, 0, 0, 1), next));

    /* Down a chain, whose links differ in length. */
    got = integers(0, 0, CLARET_SHAPE(700L * rank));
    if (rank) OK(claret_mpi_receive(group, got, rank - 1));
    if (next) OK(claret_mpi_send(group, integers(next, 3, CLARET_SHAPE(700L * next)), next));
    EXPECT(got, rank, 3);
}

static void gather_and_scatter(int root)
{
    claret_array *all, *own = integers(3 * rows_before(rank), 1, CLARET_SHAPE(rows_of(rank), 3));
    OK(claret_mpi_gather(&all, group, own, CLARET_MPI_EVERYONE));
    REQUIRE(claret_array_ndim(kept(all)) == 2 && claret_array_size(all) == 3 * rows_before(size));
    EXPECT(all, 0, 1);
    OK(claret_mpi_gather(&all, group, integers(5L * rank, 0, CLARET_SHAPE_0D),
                         CLARET_MPI_EVERYONE));
    REQUIRE(claret_array_size(kept(all)) == size);
    EXPECT(all, 0, 5);
    OK(claret_mpi_gather(&all, group, own, root));
    REQUIRE(!kept(all) == (rank != root));
    if (all) EXPECT(all, 0, 1);

    claret_array *part = integers(0, 0, CLARET_SHAPE(rows_of(rank)));
    claret_array *backwards = sliced(part, CLARET_NONE, CLARET_NONE, -1);
    OK(claret_mpi_scatter(group, backwards,
                          rank == root ? integers(7, 1, CLARET_SHAPE(rows_before(size))) : NULL,
                          root));
    EXPECT(backwards, 7 + rows_before(rank), 1);
}

static void copy_between_contexts(void)
{
    const claret_device *device = claret_queue_device(q);
    claret_context *context;
    claret_queue *other;
    claret_array *there, *back, *again;
    OK(claret_context_create(&context, &device, 1));
    OK(claret_queue_open(&other, CLARET_OPTIONS(claret_queue_options, .context = context)));
    OK(claret_copy_to(&there, sliced(integers(0, 1, CLARET_SHAPE(900)), 1, 900, 2), other));
    OK(claret_copy_to(&back, sliced(kept(there), 50, 450, 1), q));
    OK(claret_copy_to(&again, kept(back), q));
    REQUIRE(claret_array_queue(there) == other && claret_array_size(kept(again)) == 400);
    REQUIRE(!claret_array_may_overlap(again, back));
    EXPECT(again, 101, 2);
    /* A group takes arrays of any context. */
    claret_array *part = integers(0, 0, CLARET_SHAPE(10));
    OK(claret_mpi_scatter(group, part, sliced(there, 0, 10L * size, 1), 0));
    EXPECT(part, 1 + 20L * rank, 2);
    claret_queue_release(other);
    claret_context_release(context);
}

void test_arrays(void)
{
    pass_around();
    gather_and_scatter(size - 1);
    claret_array *own = integers(rank, 1, CLARET_SHAPE(4000));
    OK(claret_mpi_broadcast(group, sliced(own, 0, 4000, 2), size / 2));
    EXPECT(sliced(own, 0, 4000, 2), size / 2, 2);
    EXPECT(sliced(own, 1, 4000, 2), rank + 1, 2);
    copy_between_contexts();
}

static void mismatch_in_pairs(claret_array *own, claret_array *odd)
{
    if (rank == 0) {
        FAILS(CLARET_ERROR_VALUE, "float64", claret_mpi_receive(group, own, size - 1));
        FAILS(CLARET_ERROR_VALUE, "source is NULL", claret_mpi_receive(group, own, size - 1));
    } else if (rank == size - 1) {
        FAILS(CLARET_ERROR_VALUE, "int64", claret_mpi_send(group, odd, 0));
        FAILS(CLARET_ERROR_VALUE, "source is NULL", claret_mpi_send(group, NULL, 0));
    }
    EXPECT(own, rank, 1);
    /* In a ring, only the two ends of the bad link fail, and the other links carry their data. */
    claret_array *got = integers(-1, 0, CLARET_SHAPE(8));
    claret_status status =
        claret_mpi_exchange(group, got, (rank + size - 1) % size, odd, (rank + 1) % size);
    REQUIRE(status == (rank == 0 || rank == size - 1 ? CLARET_ERROR_VALUE : CLARET_OK));
    EXPECT(got, rank - 1, rank > 0);
}

void test_array_mistakes(void)
{
    bool is_last = rank == size - 1;
    claret_array *own = integers(rank, 1, CLARET_SHAPE(8)), *odd = own, *out;
    FAILS(CLARET_ERROR_INDEX, "no rank", claret_mpi_send(group, own, size));
    FAILS(CLARET_ERROR_VALUE, "itself", claret_mpi_receive(group, own, rank));
    FAILS(CLARET_ERROR_INDEX, "no rank", claret_mpi_broadcast(group, own, is_last ? size : 0));
    FAILS(CLARET_ERROR_VALUE, "is NULL", claret_mpi_gather(&out, group, is_last ? NULL : own, 0));
    FAILS(CLARET_ERROR_VALUE, "has 3 rows",
          claret_mpi_scatter(group, own, sliced(own, 0, 3, 1), 0));
    FAILS(CLARET_ERROR_IO, "disk full",
          is_last ? claret_mpi_agree(group, claret_error_set(CLARET_ERROR_IO, "disk full"))
                  : claret_mpi_broadcast(group, own, 0));
    if (size == 1) return;
    if (is_last) OK(claret_view_as(&odd, own, CLARET_F64));
    if (is_last) kept(odd);
    FAILS(CLARET_ERROR_VALUE, "float64", claret_mpi_broadcast(group, odd, 0));
    FAILS(CLARET_ERROR_VALUE, "float64", claret_mpi_allreduce(&out, group, CLARET_SUM, odd));
    FAILS(CLARET_ERROR_VALUE, "root 1", claret_mpi_broadcast(group, own, rank));
    FAILS(CLARET_ERROR_VALUE, "(7)", claret_mpi_broadcast(group, sliced(own, is_last, 8, 1), 0));
    FAILS(CLARET_ERROR_VALUE, "claret_mpi_gather",
          is_last ? claret_mpi_gather(&out, group, own, 0) : claret_mpi_broadcast(group, own, 0));
    mismatch_in_pairs(own, odd);
}

void test_totals(void)
{
    claret_array *out;
    int64_t triangle = size * (size - 1L) / 2, all = rows_before(size), before = rows_before(rank);
    for (int64_t count = 7; count < 100000; count *= 5001) {
        OK(claret_mpi_allreduce(&out, group, CLARET_SUM, integers(rank, 1, CLARET_SHAPE(count))));
        REQUIRE(claret_array_size(kept(out)) == count);
        EXPECT(out, triangle, size);
    }
    claret_value own = CLARET_VALUE(integers(before, 1, CLARET_SHAPE(rows_of(rank))));
    OK(claret_mpi_reduce(&out, group, CLARET_SUM, own, NULL));
    EXPECT(kept(out), all * (all - 1) / 2, 0);
    OK(claret_mpi_cumsum(&out, group, CLARET_VALUE(integers(2, 0, CLARET_SHAPE(rows_of(rank)))),
                         NULL));
    EXPECT(kept(out), 2 * before + 2, 2);
    OK(claret_mpi_bincount(&out, group, own, NULL));
    REQUIRE(claret_array_size(kept(out)) == all);
    EXPECT(out, 1, 0);
}

void test_large(void)
{
    enum { PERIOD = 251 };
    const int64_t count = ((INT64_C(1) << 31) / PERIOD + 9999) * PERIOD;
    if (rank > 1) return;
    unsigned char pattern[PERIOD] = {0};
    for (int i = 0; i < PERIOD && !rank; i++)
        pattern[i] = (unsigned char)(i + 1);
    claret_array *array;
    OK(claret_empty(&array, q, CLARET_U8, CLARET_SHAPE(count), NULL));
    claret_buffer *buffer = claret_array_buffer(kept(array));
    OK(claret_buffer_fill(buffer, q, claret_array_offset(array), count, pattern, PERIOD, NULL));
    OK(rank ? claret_mpi_receive(group, array, 0) : claret_mpi_send(group, array, 1));
    if (!rank) return;
    claret_mapping *mapping;
    OK(claret_array_map(&mapping, array, CLARET_ACCESS_READ, NULL));
    const unsigned char *host = claret_mapping_describe(mapping)->data;
    for (int i = 0; i < PERIOD; i++)
        REQUIRE(host[i] == i + 1);
    REQUIRE(!memcmp(host, host + PERIOD, count - PERIOD));
    claret_mapping_release(mapping);
}
