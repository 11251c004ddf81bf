/* The handle of a sparse matrix, and what it keeps between products: its tiles and its transposed
 * copy. The stamps of its buffers tell when those are out of date. */
#include "base/alloc.h"
#include "linalg/operands.h"
#include "memory/deferred.h"
#include "sparse/csr.h"

#include <pthread.h>

typedef struct csr_stamps {
    uint64_t data, indices, indptr;
} csr_stamps;

/* One form of the matrix, and the stamps that the stored arrays had when it was made. */
typedef struct kept_csr {
    clr_csr csr;
    csr_stamps stamps;
} kept_csr;

enum { STORED, TRANSPOSED, FORMS };

/* A matrix and its transpose are the two views in one of these. */
struct claret_sparse {
    struct sparse_storage *storage;
    int64_t dims[2];
    bool is_by_columns;
};

typedef struct sparse_storage {
    clr_refs refs;
    claret_sparse views[2]; /* by rows, and by columns */
    claret_array *data, *indices, *indptr;
    /* This guards the forms. It is never held during work, so two threads may both bring a form up
     * to date, each for itself. */
    pthread_mutex_t lock;
    kept_csr forms[FORMS];
} sparse_storage;

#define ARRAYS_OF(csr)                                                                             \
    {                                                                                              \
        (csr)->data, (csr)->indices, (csr)->indptr, (csr)->sources, (csr)->tiles                   \
    }

static void retain_arrays(const clr_csr *csr)
{
    claret_array *arrays[] = ARRAYS_OF(csr);
    for (size_t i = 0; i < CLR_COUNT(arrays); i++)
        if (arrays[i]) claret_array_retain(arrays[i]);
}

static void release_arrays(const clr_csr *csr)
{
    claret_array *arrays[] = ARRAYS_OF(csr);
    for (size_t i = 0; i < CLR_COUNT(arrays); i++)
        claret_array_release(arrays[i]);
}

/* A result that could not be computed, as for lack of memory, would stay so. */
static bool has_failed(const clr_csr *csr)
{
    claret_array *arrays[] = ARRAYS_OF(csr);
    for (size_t i = 0; i < CLR_COUNT(arrays); i++)
        if (arrays[i] && arrays[i]->buffer->root->block.usage.failure) return true;
    return false;
}

static csr_stamps stamps_of(const sparse_storage *storage)
{
    return (csr_stamps){clr_buffer_stamp(storage->data->buffer),
                        clr_buffer_stamp(storage->indices->buffer),
                        clr_buffer_stamp(storage->indptr->buffer)};
}

static bool is_same_pattern(csr_stamps a, csr_stamps b)
{
    return a.indices == b.indices && a.indptr == b.indptr;
}

claret_status clr_sparse_create(claret_sparse **out, const clr_csr *csr, bool is_by_columns)
{
    sparse_storage *storage = clr_alloc(sizeof *storage);
    if (!storage) return CLARET_ERROR_MEMORY;
    *storage = (sparse_storage){.views = {{storage, {csr->rows, csr->columns}, false},
                                          {storage, {csr->columns, csr->rows}, true}},
                                .data = csr->data,
                                .indices = csr->indices,
                                .indptr = csr->indptr};
    atomic_init(&storage->refs, 1);
    pthread_mutex_init(&storage->lock, NULL);
    storage->forms[STORED] = (kept_csr){*csr, stamps_of(storage)};
    storage->forms[STORED].csr.sources = NULL;
    retain_arrays(&storage->forms[STORED].csr);
    *out = &storage->views[is_by_columns];
    return CLARET_OK;
}

claret_sparse *claret_sparse_retain(const claret_sparse *a)
{
    if (a) clr_refs_add(&a->storage->refs);
    return (claret_sparse *)a;
}

void claret_sparse_release(claret_sparse *a)
{
    if (!a || !clr_refs_drop(&a->storage->refs)) return;
    sparse_storage *storage = a->storage;
    for (int form = 0; form < FORMS; form++)
        release_arrays(&storage->forms[form].csr);
    pthread_mutex_destroy(&storage->lock);
    free(storage);
}

claret_shape claret_sparse_shape(const claret_sparse *a)
{
    return (claret_shape){2, a->dims};
}

bool claret_sparse_is_by_columns(const claret_sparse *a)
{
    return a->is_by_columns;
}

claret_array *claret_sparse_data(const claret_sparse *a)
{
    return a->storage->data;
}

claret_array *claret_sparse_indices(const claret_sparse *a)
{
    return a->storage->indices;
}

claret_array *claret_sparse_indptr(const claret_sparse *a)
{
    return a->storage->indptr;
}

claret_status claret_sparse_transpose(claret_sparse **out, const claret_sparse *a)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(a);
    *out = claret_sparse_retain(&a->storage->views[!a->is_by_columns]);
    return CLARET_OK;
}

claret_status clr_sparse_start(clr_work *work, claret_queue *queue, const claret_sparse *a,
                               const char *call)
{
    if (!a) return clr_fail(CLARET_ERROR_VALUE, "%s: the matrix is NULL", call);
    CLR_TRY(clr_check_fork());
    return clr_steps_start(work, queue, CLARET_ARRAYS(a->storage->data), call);
}

/* Copies a form, whose arrays the work then holds. */
static claret_status borrow_form(kept_csr *out, clr_work *work, sparse_storage *storage, int form)
{
    pthread_mutex_lock(&storage->lock);
    *out = storage->forms[form];
    retain_arrays(&out->csr);
    pthread_mutex_unlock(&storage->lock);
    claret_array *arrays[] = ARRAYS_OF(&out->csr);
    for (size_t i = 0; i < CLR_COUNT(arrays); i++)
        if (arrays[i]) clr_steps_note(work, clr_work_hold(work, &arrays[i], CLARET_OK));
    return work->status;
}

static void keep_form(sparse_storage *storage, int form, const kept_csr *kept)
{
    retain_arrays(&kept->csr);
    pthread_mutex_lock(&storage->lock);
    clr_csr old = storage->forms[form].csr;
    storage->forms[form] = *kept;
    pthread_mutex_unlock(&storage->lock);
    release_arrays(&old);
}

/* The result has the stamps of this moment. */
static claret_status get_stored(kept_csr *out, clr_work *work, sparse_storage *storage)
{
    CLR_TRY(borrow_form(out, work, storage, STORED));
    csr_stamps checked = out->stamps;
    out->stamps = stamps_of(storage);
    if (is_same_pattern(checked, out->stamps)) return CLARET_OK;
    int64_t entry_count = out->csr.entry_count;
    CLR_TRY(clr_csr_survey(&out->csr, work));
    if (out->csr.entry_count != entry_count)
        return clr_fail(CLARET_ERROR_VALUE, "indptr now ends at %lld, but there are %lld entries",
                        (long long)out->csr.entry_count, (long long)entry_count);
    out->csr.tiles = NULL;
    keep_form(storage, STORED, out);
    return CLARET_OK;
}

static claret_status get_transposed(kept_csr *out, clr_work *work, sparse_storage *storage)
{
    kept_csr stored;
    CLR_TRY(get_stored(&stored, work, storage));
    CLR_TRY(borrow_form(out, work, storage, TRANSPOSED));
    if (!out->csr.data || has_failed(&out->csr) || !is_same_pattern(out->stamps, stored.stamps))
        CLR_TRY(clr_csr_transpose(&out->csr, work, &stored.csr));
    else if (out->stamps.data == stored.stamps.data)
        return CLARET_OK;
    out->csr.data = clr_csr_take(work, stored.csr.data, out->csr.sources);
    out->stamps = stored.stamps;
    if (!work->status) keep_form(storage, TRANSPOSED, out);
    return work->status;
}

claret_status clr_sparse_stored(clr_csr *out, clr_work *work, const claret_sparse *a)
{
    kept_csr kept;
    CLR_TRY(get_stored(&kept, work, a->storage));
    *out = kept.csr;
    return CLARET_OK;
}

claret_status clr_sparse_rows(clr_csr *out, clr_work *work, const claret_sparse *a, bool transposed,
                              claret_dtype dtype)
{
    int form = transposed == a->is_by_columns ? STORED : TRANSPOSED;
    kept_csr kept;
    CLR_TRY((form == STORED ? get_stored : get_transposed)(&kept, work, a->storage));
    *out = kept.csr;
    CLR_TRY(clr_csr_cut(out, work, dtype));
    if (out->tiles != kept.csr.tiles) keep_form(a->storage, form, &(kept_csr){*out, kept.stamps});
    return CLARET_OK;
}

static claret_status with_data(claret_sparse **out, clr_work *work, const claret_sparse *a,
                               const claret_array *data)
{
    clr_csr csr;
    CLR_TRY(clr_check_operand(data, work->queue, "a sparse matrix"));
    CLR_TRY(clr_sparse_stored(&csr, work, a));
    if (!clr_shape_equal(claret_array_shape(data), CLARET_SHAPE(csr.entry_count)))
        return clr_fail(CLARET_ERROR_VALUE, "data of shape %s cannot be the matrix's %lld entries",
                        clr_shape_format(claret_array_shape(data)).text,
                        (long long)csr.entry_count);
    csr.data = clr_csr_own_data(work, data);
    csr.indices = clr_steps_copy(work, csr.indices, csr.indices->dtype);
    csr.indptr = clr_steps_copy(work, csr.indptr, csr.indptr->dtype);
    CLR_TRY(work->status);
    return clr_sparse_create(out, &csr, a->is_by_columns);
}

claret_status claret_sparse_with_data(claret_sparse **out, const claret_sparse *a,
                                      const claret_array *data)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(data);
    clr_work work;
    CLR_TRY(clr_sparse_start(&work, NULL, a, __func__));
    return clr_work_end(&work, with_data(out, &work, a, data));
}

static claret_status convert(claret_sparse **out, clr_work *work, const claret_sparse *a)
{
    clr_csr csr, transposed;
    CLR_TRY(clr_sparse_stored(&csr, work, a));
    CLR_TRY(clr_csr_transpose(&transposed, work, &csr));
    transposed.data = clr_csr_take(work, csr.data, transposed.sources);
    CLR_TRY(work->status);
    return clr_sparse_create(out, &transposed, !a->is_by_columns);
}

claret_status claret_sparse_convert(claret_sparse **out, const claret_sparse *a)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_sparse_start(&work, NULL, a, __func__));
    return clr_work_end(&work, convert(out, &work, a));
}

static claret_status sum_duplicates(claret_sparse **out, clr_work *work, const claret_sparse *a)
{
    clr_csr csr;
    CLR_TRY(clr_sparse_stored(&csr, work, a));
    if (csr.is_canonical) {
        *out = claret_sparse_retain(a);
        return CLARET_OK;
    }
    CLR_TRY(clr_csr_sum_duplicates(&csr, work));
    return clr_sparse_create(out, &csr, a->is_by_columns);
}

claret_status claret_sparse_sum_duplicates(claret_sparse **out, const claret_sparse *a)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_sparse_start(&work, NULL, a, __func__));
    return clr_work_end(&work, sum_duplicates(out, &work, a));
}
