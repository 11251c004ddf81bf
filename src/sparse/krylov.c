/* Queues a solver's iterations in batches, and reads its report after each batch. Once the stopping
 * rule has been met the phases do nothing, so the result does not depend on the batches. */
#include "sparse/krylov.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/options.h"
#include "linalg/operands.h"
#include "runtime/wait.h"
#include "sparse/launch.h"

#include <claret/linalg.h>
#include <claret/transfer.h>

extern const char clr_krylov_cl[], clr_krylov_kernel_cl[];

enum {
    STATE_BYTES = 256,   /* as in krylov.cl */
    SUMS_BYTES = 16,     /* at most */
    ELEMENTS_EACH = 4,   /* for a GPU's work-item, since each group adds up the sums of all */
    FIRST_BATCH = 4,     /* iterations */
    LONGEST_BATCH = 64,  /* iterations */
    MOST_WHOLE = 100000, /* rows and entries in a product, for one work-item of a CPU to do all */
    WHOLE_BATCH = 1 << 24,
};
/* A batch grows until a wait costs little beside it. */
static const double BATCH_SECONDS = 500e-6;

typedef struct solver_run {
    clr_krylov *solver;
    clr_tuning tuning;
    clr_sparse_variant variant;
    int64_t groups;
    /* A launch reads one half of these two and writes the other, and the next does the reverse. */
    claret_array *states, *sums;
    int64_t half;
    claret_array *product; /* the latest, of which the run has a reference */
} solver_run;

claret_status clr_linear_map_read(clr_linear_map *out, const clr_work *work,
                                  const claret_linear_operator *given, const claret_array *b)
{
    *out = (clr_linear_map){0};
    claret_linear_operator *a = &out->given;
    CLR_TRY(clr_options_read(a, sizeof *a, given));
    if (!!a->sparse + !!a->dense + !!a->matvec != 1)
        return clr_fail(CLARET_ERROR_VALUE,
                        "an operator needs exactly one of sparse, dense and matvec");
    if (a->matvec) {
        if (!a->dtype) a->dtype = b->dtype;
        if (clr_is_number(a->dtype) && a->rows >= 0 && a->columns >= 0) return CLARET_OK;
        return clr_fail(CLARET_ERROR_VALUE, "an operator needs a shape, and a number's dtype");
    }
    const claret_array *elements = a->dense ? a->dense : claret_sparse_data(a->sparse);
    claret_shape shape = a->dense ? claret_array_shape(a->dense) : claret_sparse_shape(a->sparse);
    CLR_TRY(clr_check_operand(elements, work->queue, "a solver"));
    if (shape.ndim != 2)
        return clr_fail(CLARET_ERROR_VALUE, "a matrix has two dimensions, not shape %s",
                        clr_shape_format(shape).text);
    a->rows = shape.dims[0], a->columns = shape.dims[1], a->dtype = elements->dtype;
    return CLARET_OK;
}

/* A single column passes for a vector. */
static claret_status check_length(const claret_array *vector, int64_t length, const char *name)
{
    claret_shape shape = claret_array_shape(vector);
    if (clr_shape_equal(shape, CLARET_SHAPE(length)) ||
        clr_shape_equal(shape, CLARET_SHAPE(length, 1)))
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%s has shape %s, but the matrix needs (%lld,)", name,
                    clr_shape_format(shape).text, (long long)length);
}

static claret_array *as_vector(clr_work *work, const claret_array *array, claret_dtype dtype)
{
    if (array->layout.ndim != 1) array = clr_steps_reshape(work, array, CLARET_SHAPE(-1));
    return clr_csr_contiguous(work, array, dtype);
}

claret_array *clr_krylov_vector(const clr_krylov *solver, int64_t length)
{
    return CLR_STEP(solver->work, clr_array_defer, solver->work->queue, solver->dtype,
                    CLARET_SHAPE(length), NULL);
}

claret_status clr_krylov_prepare(clr_krylov *solver, const claret_array *b, const claret_array *x0)
{
    clr_work *work = solver->work;
    const claret_linear_operator *a = &solver->operators[0].given;
    CLR_TRY(check_length(b, a->rows, "b"));
    if (solver->most_iterations < 0)
        return clr_fail(CLARET_ERROR_VALUE, "the limit on iterations cannot be %lld",
                        (long long)solver->most_iterations);
    claret_dtype widest = work->queue->device->capabilities.info.fp64 ? CLARET_F64 : CLARET_F32;
    claret_dtype dtype =
        clr_csr_promote(work->queue, a->dtype, clr_is_inexact(b->dtype) ? b->dtype : widest);
    if (x0) {
        CLR_TRY(clr_check_operand(x0, work->queue, solver->name));
        CLR_TRY(check_length(x0, a->columns, "x0"));
    }
    if ((x0 && clr_is_complex(x0->dtype)) || clr_is_complex(solver->operators[1].given.dtype))
        dtype = clr_complex_dtype(dtype);
    CLR_TRY(clr_check_precision(work->queue, dtype, "solver"));
    solver->dtype = dtype;
    solver->b = as_vector(work, b, dtype);
    solver->vectors[0] = x0 ? clr_steps_copy(work, as_vector(work, x0, dtype), dtype)
                            : clr_krylov_vector(solver, a->columns);
    return work->status;
}

/* An array of elements in a dtype that the solver's products can take. */
static claret_array *adapt_elements(const clr_krylov *solver, const clr_linear_map *map,
                                    claret_array *elements, bool must_match)
{
    clr_work *work = solver->work;
    if (map->is_adjoint && clr_is_complex(map->given.dtype))
        elements = CLR_STEP1(work, CONJ, elements);
    bool is_wider = clr_promote(map->given.dtype, solver->dtype) != solver->dtype;
    return must_match || is_wider ? clr_steps_cast(work, elements, solver->dtype) : elements;
}

/* Fetches the matrices, and gives the size of the larger product; or INT64_MAX if that is not all
 * that there is to the operators. */
static claret_status fetch_matrices(int64_t *size, clr_krylov *solver)
{
    clr_work *work = solver->work;
    *size = 0;
    for (int i = 0; i < CLR_KRYLOV_OPERATORS; i++) {
        clr_linear_map *map = &solver->operators[i];
        const claret_linear_operator *a = &map->given;
        if (a->sparse) {
            CLR_TRY(clr_sparse_rows(&map->csr, work, a->sparse, map->is_adjoint, solver->dtype));
            *size = CLR_MAX(*size, map->csr.rows + map->csr.entry_count);
        }
        if (a->dense)
            map->dense = map->is_adjoint ? clr_steps_transpose(work, a->dense)
                                         : clr_steps_cast(work, a->dense, a->dtype);
        if (a->dense || a->matvec || (a->sparse && map->csr.indptr->dtype != CLARET_I32))
            *size = INT64_MAX;
    }
    return work->status;
}

static claret_status call_matvec(claret_array **out, clr_work *work, const clr_linear_map *map,
                                 const claret_array *x)
{
    const claret_linear_operator *a = &map->given;
    const char *name = map->is_adjoint ? "the result of rmatvec" : "the result of matvec";
    claret_array *given = NULL;
    CLR_HOLD(work, (map->is_adjoint ? a->rmatvec : a->matvec), &given, x, a->user);
    if (!given) return clr_fail(CLARET_ERROR_VALUE, "%s is NULL", name);
    CLR_TRY(clr_check_operand(given, work->queue, "a solver"));
    CLR_TRY(check_length(given, map->is_adjoint ? a->columns : a->rows, name));
    if (clr_is_complex(given->dtype) && !clr_is_complex(x->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s is complex, but the operator's dtype is %s", name,
                        claret_dtype_name(a->dtype));
    *out = as_vector(work, given, x->dtype);
    return work->status;
}

/* A work of its own lets go of each product's memory. */
static claret_status apply(claret_array **out, claret_queue *queue, const clr_linear_map *map,
                           const claret_array *x)
{
    if (map->dense) return claret_matmul(out, queue, map->dense, x);
    clr_work work = {.queue = queue};
    return clr_work_give(&work, out,
                         map->given.sparse ? clr_csr_multiply(out, &work, &map->csr, x, x->dtype)
                                           : call_matvec(out, &work, map, x));
}

/* The bits of a Wide; see krylov.cl. */
static int64_t bits_of(double number, bool has_doubles)
{
    int64_t wide;
    uint32_t narrow;
    memcpy(&wide, &number, sizeof wide);
    memcpy(&narrow, &(float){(float)number}, sizeof narrow);
    return has_doubles ? wide : narrow;
}

static claret_status launch(solver_run *run, const clr_krylov_phase *phases, size_t count,
                            int64_t turns)
{
    enum { WHOLE_ARRAYS = 6, WHOLE_NUMBERS = 4 }; /* the last ones, which only that variant has */
    int64_t names = 0, maps = 0, sources = 0;
    while (count--) {
        names = names << 8 | phases[count].name;
        maps = maps << 8 | phases[count].map;
        sources = sources << 8 | phases[count].source;
    }
    const clr_krylov *solver = run->solver;
    claret_queue *queue = solver->work->queue;
    bool has_doubles = queue->device->capabilities.info.fp64;
    claret_array *const *v = solver->vectors;
    const claret_linear_operator *a = &solver->operators[0].given;
    const clr_csr *first = &solver->operators[0].csr, *second = &solver->operators[1].csr;
    const double *settings = solver->settings;
    clr_sparse_kernel kernel = {
        solver->name,
        {clr_krylov_cl, solver->source, clr_krylov_kernel_cl},
        run->variant,
        run->groups,
        CLR_SPARSE_ARRAYS(7, run->states, run->sums, v[0], v[1], v[2], v[3], v[4], run->product,
                          solver->b, first->data, first->indices, first->indptr, second->data,
                          second->indices, second->indptr),
        CLR_SPARSE_NUMBERS(names, maps, run->half, a->rows, a->columns, solver->most_iterations,
                           bits_of(settings[0], has_doubles), bits_of(settings[1], has_doubles),
                           bits_of(settings[2], has_doubles), bits_of(settings[3], has_doubles),
                           sources, turns, first->entry_count, second->entry_count)};
    if (run->variant.is_whole) {
        kernel.output_count++; /* the product */
    } else {
        kernel.array_count -= WHOLE_ARRAYS;
        kernel.number_count -= WHOLE_NUMBERS;
    }
    run->half = !run->half;
    return clr_sparse_launch_striding(queue, &run->tuning, &kernel);
}

static claret_status queue_phases(solver_run *run, const clr_krylov_phases *phases, int64_t turns)
{
    const clr_krylov *solver = run->solver;
    if (run->variant.is_whole) return launch(run, phases->items, phases->count, turns);
    for (size_t i = 0; i < (size_t)turns * phases->count; i++) {
        clr_krylov_phase phase = phases->items[i % phases->count];
        if (phase.map) {
            claret_array_release(run->product);
            run->product = NULL;
            CLR_TRY(apply(&run->product, solver->work->queue, &solver->operators[phase.map - 1],
                          solver->vectors[phase.source]));
        }
        CLR_TRY(launch(run, &phase, 1, 1));
    }
    return CLARET_OK;
}

static claret_status read_report(clr_krylov_report *report, const solver_run *run)
{
    unsigned char states[2][STATE_BYTES];
    CLR_TRY(claret_download(run->states, states, sizeof states));
    memcpy(report, states[run->half], sizeof *report);
    if (run->states->queue->device->capabilities.info.fp64) return CLARET_OK;
    float results[CLR_KRYLOV_RESULTS];
    memcpy(results, report->results, sizeof results);
    for (int i = 0; i < CLR_KRYLOV_RESULTS; i++)
        report->results[i] = results[i];
    return CLARET_OK;
}

static claret_status iterate(clr_krylov_report *report, solver_run *run, int64_t batch)
{
    const clr_krylov *solver = run->solver;
    clr_wait wait = clr_wait_begin();
    CLR_TRY(queue_phases(run, &solver->start, 1));
    *report = (clr_krylov_report){0};
    do {
        int64_t done = report->iterations;
        int64_t turns = CLR_MIN(solver->callback ? 1 : batch, solver->most_iterations - done);
        double began = clr_seconds();
        CLR_TRY(queue_phases(run, &solver->iteration, turns));
        CLR_TRY(read_report(report, run));
        if (batch < LONGEST_BATCH && clr_seconds() - began < BATCH_SECONDS) batch *= 2;
        if (solver->callback && report->iterations > done)
            CLR_TRY(solver->callback(solver->vectors[0], solver->user));
        CLR_TRY(clr_wait_poll(&wait));
    } while (report->stop < 0 && report->iterations < solver->most_iterations);
    return CLARET_OK;
}

claret_status clr_krylov_run(clr_krylov_report *report, clr_krylov *solver)
{
    clr_work *work = solver->work;
    solver_run run = {.solver = solver};
    int64_t size;
    CLR_TRY(work->status);
    CLR_TRY(clr_tuning_for(&run.tuning, work->queue, CLR_PATTERN_SPARSE));
    CLR_TRY(fetch_matrices(&size, solver));
    const claret_linear_operator *a = &solver->operators[0].given;
    int64_t length = CLR_MAX(a->rows, a->columns);
    bool is_whole = !run.tuning.gpu_shape && size <= MOST_WHOLE;
    for (int i = 0; i < CLR_KRYLOV_OPERATORS; i++) {
        clr_linear_map *map = &solver->operators[i];
        if (map->dense) map->dense = adapt_elements(solver, map, map->dense, true);
        if (map->csr.data) map->csr.data = adapt_elements(solver, map, map->csr.data, is_whole);
    }

    int group = clr_halve_to_fit(run.tuning.reduce_group, 2 * SUMS_BYTES, run.tuning.local_bytes);
    run.variant = (clr_sparse_variant){.index = CLARET_I32,
                                       .entry = solver->dtype,
                                       .operand = solver->dtype,
                                       .scalar = solver->dtype,
                                       .group = group,
                                       .is_whole = is_whole};
    run.groups = is_whole ? 1 : clr_sparse_groups(&run.tuning, group * ELEMENTS_EACH, length);
    CLR_TRY(clr_work_empty(&run.states, work, CLARET_I64, CLARET_SHAPE(2, STATE_BYTES / 8)));
    CLR_TRY(
        clr_work_empty(&run.sums, work, CLARET_I64, CLARET_SHAPE(2, run.groups, SUMS_BYTES / 8)));
    if (is_whole) run.product = claret_array_retain(clr_krylov_vector(solver, length));
    claret_status status = work->status;
    if (!status) status = iterate(report, &run, is_whole ? WHOLE_BATCH / (size + 1) : FIRST_BATCH);
    claret_array_release(run.product);
    return status;
}
