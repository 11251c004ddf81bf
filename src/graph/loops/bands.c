/* Chooses the bands of rows in which a CPU takes a mesh through several turns.
 *
 * In a first launch each core takes a band, and keeps a little further from its edges with each
 * stage, so it needs nothing from its neighbours. A second launch fills in the seams that this
 * leaves. No work is done twice, and the fields stay in their own memory. */
#include "base/alloc.h"
#include "graph/loops/forms.h"
#include "graph/loops/mesh.h"

enum {
    FEWEST_TURNS = 4,
    MOST_TURNS = 64,
    MOST_WEIGHT = 640,
    /* About a core's own cache, and its share of the common one. */
    NEAR_CACHE_BYTES = 512 << 10,
    FAR_CACHE_BYTES = 4 << 20,
};

/* A row must mean the same bytes of a block, whichever field is in it. */
static bool rows_agree(const clr_mesh *mesh, const int *next_blocks)
{
    const clr_version *versions = mesh->planner->versions;
    for (const clr_field *a = mesh->fields; a < mesh->fields + mesh->field_count; a++)
        for (const clr_field *b = mesh->fields; b < a; b++)
            if (a->strides[0] != b->strides[0] &&
                clr_blocks_take_turns(next_blocks, versions[a->head].storage.block,
                                      versions[b->head].storage.block))
                return false;
    return true;
}

static int reach_of(const clr_mesh_stage *placed)
{
    int reach = 0;
    for (size_t i = 0; i < placed->stage->reference_count; i++)
        reach = CLR_MAX(reach, abs(placed->accesses[i].shift[0]));
    return reach;
}

bool clr_choose_banding(clr_banding *out, const clr_mesh *mesh, const int *next_blocks)
{
    if (!rows_agree(mesh, next_blocks) || mesh->weight > MOST_WEIGHT) return false;
    /* A stage keeps clear of what it loads, and of what the one before it loaded. */
    int count = mesh->stage_count;
    out->margins[0] = 0;
    for (int place = 0; place < count; place++)
        out->margins[place + 1] =
            out->margins[place] +
            CLR_MAX(reach_of(&mesh->stages[place]), reach_of(&mesh->stages[(place + 1) % count]));
    int64_t row_bytes = 0, rows = mesh->extents[0];
    for (int field = 0; field < mesh->field_count; field++)
        row_bytes += mesh->fields[field].strides[0];
    if (!row_bytes) return false;
    int64_t cores = mesh->planner->device->capabilities.info.compute_units;
    for (int64_t cache = NEAR_CACHE_BYTES; cache <= FAR_CACHE_BYTES; cache *= 2) {
        out->count =
            clr_divide_up(clr_divide_up(rows, CLR_MAX(cache / row_bytes, 1)), cores) * cores;
        /* Two seams fit a band, with room to spare so that they are the lesser part of it. */
        out->turns =
            (int)CLR_MIN(rows / out->count / (3 * CLR_MAX(out->margins[count], 1)), MOST_TURNS);
        if (out->turns >= FEWEST_TURNS) return true;
    }
    return false;
}

void clr_divide_into_bands(clr_nest *nest, const clr_banding *banding, const clr_mesh *mesh,
                           int place)
{
    const clr_mesh_stage *placed = &mesh->stages[place];
    clr_nest_divide(nest, CLR_IN_A_BAND);
    /* See fused_band.cl. */
    const int64_t plan[] = {banding->count,
                            mesh->extents[0],
                            banding->margins[place],
                            banding->margins[mesh->stage_count],
                            placed->corner[0],
                            placed->lengths[0],
                            nest->extents[0] / placed->lengths[0]};
    memcpy(nest->plan, plan, sizeof plan);
    nest->plan_count = CLR_COUNT(plan);
    nest->groups = banding->count;
}
