/* Reordering all of a table's columns, in batches of one element size. */
#include "base/alloc.h"
#include "runtime/queue.h"
#include "sim/table/kernels.h"
#include "sim/table/table.h"

extern const char clr_gather_rows_cl[];

enum {
    BATCH = 8,
    LEAST_PACKED_COLUMNS = 3,
    LEAST_PACKED_BYTES = 32 << 20, /* less than this is gathered out of a cache */
};

typedef struct gathering {
    clr_work work;
    claret_array *order;
    uint32_t words;
    bool may_be_shuffled;
} gathering;

typedef struct batch {
    const claret_array *sources[BATCH], *targets[BATCH];
    uint32_t count;
    int64_t unit, units; /* bytes, and how many of those make an element */
    claret_array *shuffled, *rows;
} batch;

static claret_status launch(const gathering *g, const batch *b, const char *entry, const char *name,
                            int64_t items, const clr_particles_argument *arguments, size_t count)
{
    static const char *const types[] = {[1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
    clr_particles_kernel kernel = {entry, name, "", clr_gather_rows_cl, types[b->unit]};
    return clr_particles_launch(g->work.queue, &kernel, items, arguments, count);
}

static size_t list_columns(clr_particles_argument *arguments, const claret_array *const *columns,
                           bool write)
{
    for (int k = 0; k < BATCH; k++)
        arguments[k] = write ? CLR_WRITES(columns[k]) : CLR_READS(columns[k]);
    return BATCH;
}

/* Packing is only faster, so without memory for it the rows are gathered as they are. */
static void find_room_to_pack(batch *b, const gathering *g)
{
    claret_queue *queue = g->work.queue;
    int64_t rows = claret_array_size(b->sources[0]), bytes = rows * b->unit * BATCH;
    if (!g->may_be_shuffled || b->units > 1 || b->count < LEAST_PACKED_COLUMNS ||
        rows * b->unit * b->count < LEAST_PACKED_BYTES ||
        (uint64_t)bytes > queue->device->capabilities.info.max_allocation)
        return;
    clr_error_detail earlier;
    clr_error_save(&earlier);
    if (clr_pooled_array(&b->rows, queue, CLARET_U8, CLARET_SHAPE(bytes)))
        clr_error_restore(&earlier);
}

static claret_status pack(batch *b, gathering *g)
{
    uint64_t count = (uint64_t)claret_array_size(b->sources[0]);
    CLR_HOLD(&g->work, clr_pooled_array, &b->shuffled, g->work.queue, CLARET_U32, CLARET_SHAPE(1));
    clr_particles_argument sampling[] = {CLR_BY_VALUE(count), CLR_BY_VALUE(g->words),
                                         CLR_READS(g->order), CLR_WRITES(b->shuffled)};
    CLR_TRY(launch(g, b, "sample_order", "sample an order", 1, sampling, CLR_COUNT(sampling)));
    clr_particles_argument packing[4 + BATCH] = {CLR_BY_VALUE(count), CLR_BY_VALUE(b->count),
                                                 CLR_READS(b->shuffled), CLR_WRITES(b->rows)};
    size_t used = 4 + list_columns(packing + 4, b->sources, false);
    return launch(g, b, "pack_rows", "pack rows", (int64_t)count, packing, used);
}

static claret_status gather(const batch *b, const gathering *g)
{
    uint64_t count = (uint64_t)(claret_array_size(g->order) * b->units);
    uint32_t units = (uint32_t)b->units;
    clr_particles_argument arguments[7 + 2 * BATCH] = {
        CLR_BY_VALUE(count), CLR_BY_VALUE(b->count), CLR_BY_VALUE(units), CLR_BY_VALUE(g->words),
        CLR_READS(g->order), CLR_READS(b->shuffled), CLR_READS(b->rows)};
    size_t used = 7 + list_columns(arguments + 7, b->sources, false);
    used += list_columns(arguments + used, b->targets, true);
    return launch(g, b, "gather_rows", "gather rows", (int64_t)count, arguments, used);
}

static claret_status run_batch(batch *b, gathering *g)
{
    int64_t item = b->sources[0]->layout.item;
    b->unit = CLR_MIN(item & -item, 8);
    b->units = item / b->unit;
    find_room_to_pack(b, g);
    claret_status status = b->rows ? pack(b, g) : CLARET_OK;
    if (!status) status = gather(b, g);
    claret_array_release(b->rows);
    return status;
}

static claret_status run_batches(gathering *g, const clr_columns *draft, const claret_table *table)
{
    size_t count = claret_table_column_count(table);
    bool done[CLARET_MAX_COLUMNS] = {0};
    for (size_t first = 0; first < count; first++) {
        if (done[first]) continue;
        batch b = {0};
        for (size_t i = first; i < count && b.count < BATCH; i++) {
            const claret_array *source = claret_table_column(table, i);
            if (b.count && source->layout.item != b.sources[0]->layout.item) continue;
            b.sources[b.count] = source;
            b.targets[b.count++] = claret_bundle_array(draft->arrays, i);
            done[i] = true;
        }
        CLR_TRY(run_batch(&b, g));
    }
    return CLARET_OK;
}

claret_status clr_columns_gather(clr_columns *draft, const claret_table *table,
                                 const claret_array *order, int64_t capacity, bool may_be_shuffled)
{
    CLR_TRY(clr_columns_like(draft, table, claret_array_size(order), capacity));
    gathering g = {.work.queue = table->queue,
                   .order = (claret_array *)order,
                   .words = order->dtype == CLARET_I64 ? 2 : 1,
                   .may_be_shuffled = may_be_shuffled};
    claret_status status = clr_make_plain(&g.order, &g.work);
    if (!status) status = run_batches(&g, draft, table);
    return clr_work_end(&g.work, status);
}
