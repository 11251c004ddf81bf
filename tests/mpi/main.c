/* Runs the C tests of libclaret-mpi on every rank. Usage: test_mpi [large].
 * `large` sends more than 2^31 elements, and needs 2.2 GB on each rank. */
#include "ranks.h"

#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define WITH_SANITIZER(call) call
#else
#define WITH_SANITIZER(call)
#endif

claret_mpi_group *group;
claret_queue *q;
int rank, size;

static claret_array *arrays[1024];
static void *copies[1024];
static size_t array_count, copy_count;

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fprintf(stderr, "rank %d: %s:%d: ", rank, file, line);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    _Exit(EXIT_FAILURE);
}

void check_failure(claret_status got, claret_status wanted, const char *words, const char *file,
                   int line)
{
    if (got != wanted || !strstr(claret_error_message(), words))
        fail_at(file, line, "%s, with \"%s\"", claret_status_name(got), claret_error_message());
}

claret_array *kept(claret_array *array)
{
    REQUIRE(array_count < CLR_COUNT(arrays));
    return arrays[array_count++] = array;
}

claret_array *integers(int64_t first, int64_t step, claret_shape shape)
{
    claret_array *array;
    OK(claret_empty(&array, q, CLARET_I64, shape, NULL));
    int64_t count = claret_array_size(array), *host = calloc(count + 1, sizeof *host);
    REQUIRE(host);
    for (int64_t i = 0; i < count; i++)
        host[i] = first + i * step;
    OK(claret_array_write(array, host, NULL, NULL));
    free(host);
    return kept(array);
}

claret_array *sliced(const claret_array *array, int64_t start, int64_t stop, int64_t step)
{
    claret_array *view;
    OK(claret_view(&view, array, CLARET_INDICES(claret_slice(start, stop, step))));
    return kept(view);
}

void *fetched(const claret_array *array)
{
    void *host = calloc(claret_array_bytes(array) + 1, 1);
    REQUIRE(host && copy_count < CLR_COUNT(copies));
    OK(claret_download(array, host, claret_array_bytes(array)));
    return copies[copy_count++] = host;
}

int64_t rows_of(int of_rank)
{
    return of_rank == 1 ? 0 : 300 + 41 * of_rank;
}

int64_t rows_before(int of_rank)
{
    return of_rank ? rows_before(of_rank - 1) + rows_of(of_rank - 1) : 0;
}

static void run(const char *name, void (*test)(void), size_t chunk, bool always_stage)
{
    OK(claret_mpi_open(
        &group, MPI_COMM_WORLD,
        CLARET_OPTIONS(claret_mpi_options, .chunk = chunk, .always_stage = always_stage)));
    q = claret_mpi_queue(group);
    REQUIRE(claret_mpi_rank(group) == rank && claret_mpi_size(group) == size);
    test();
    if (!rank)
        printf("ok: %s, chunk %zu, on %s\n", name, chunk,
               claret_device_describe(claret_queue_device(q))->name);
    fflush(stdout);
    while (array_count)
        claret_array_release(arrays[--array_count]);
    while (copy_count)
        free(copies[--copy_count]);
    claret_mpi_group_release(group);
}

static void test_opening(void)
{
    claret_mpi_group *other;
    FAILS(CLARET_ERROR_VALUE, "intracommunicator", claret_mpi_open(&other, MPI_COMM_NULL, NULL));
    claret_mpi_options options = {sizeof options, .device = rank == size - 1 ? "no such" : NULL};
    FAILS(CLARET_ERROR_NO_DEVICE, "no such", claret_mpi_open(&other, MPI_COMM_WORLD, &options));
    options = (claret_mpi_options){sizeof options, .chunk = CLARET_MPI_MAX_CHUNK + 1};
    FAILS(CLARET_ERROR_LIMIT, "chunk", claret_mpi_open(&other, MPI_COMM_WORLD, &options));
    options.chunk = 100 + (size_t)rank;
    if (size > 1)
        FAILS(CLARET_ERROR_VALUE, "101 bytes", claret_mpi_open(&other, MPI_COMM_WORLD, &options));
    REQUIRE(!other);
}

int main(int argc, char **argv)
{
    claret_mpi_group *early;
    FAILS(CLARET_ERROR_VALUE, "MPI_Init", claret_mpi_open(&early, MPI_COMM_WORLD, NULL));
    int granted;
    /* Open MPI leaks as it starts and ends, in modules that it then unloads. */
    WITH_SANITIZER(__lsan_disable());
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
    WITH_SANITIZER(__lsan_enable());
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc > 1) {
        REQUIRE(!strcmp(argv[1], "large") && size > 1);
        run("large", test_large, 0, false);
        run("large, staged", test_large, 0, true);
    } else {
        run("opening", test_opening, 0, false);
        run("arrays", test_arrays, 0, false);
        /* Chunks that split elements, and more of them than the pipeline holds. */
        run("arrays, staged", test_arrays, 1001, true);
        run("arrays, staged on every other rank", test_arrays, 1001, rank % 2);
        run("mistakes with arrays", test_array_mistakes, 0, false);
        run("totals", test_totals, 0, rank % 2);
        run("tables", test_tables, 1001, rank % 2);
        run("halos", test_halos, 0, false);
        run("failures with tables", test_table_failures, 0, rank % 2 == 0);
    }
    WITH_SANITIZER(__lsan_do_leak_check());
    MPI_Finalize();
    return 0;
}
