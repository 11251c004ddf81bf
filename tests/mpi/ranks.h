/* The tests of libclaret-mpi run on any number of ranks. A failure exits, which ends the job. */
#ifndef TESTS_RANKS_H
#define TESTS_RANKS_H

#include "../support/support.h"

#include <claret/mpi.h>

extern claret_mpi_group *group;
extern claret_queue *q;
extern int rank, size;

/* These release their handles when the test ends. */
claret_array *kept(claret_array *array);
claret_array *integers(int64_t first, int64_t step, claret_shape shape);
claret_array *sliced(const claret_array *array, int64_t start, int64_t stop, int64_t step);
void *fetched(const claret_array *array);

/* The ranks get unequal shares, and rank 1 gets none. */
int64_t rows_of(int of_rank);
int64_t rows_before(int of_rank);

void test_arrays(void);
void test_array_mistakes(void);
void test_totals(void);
void test_large(void);
void test_tables(void);
void test_halos(void);
void test_table_failures(void);

#endif
