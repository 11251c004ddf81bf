/* Chooses the tiles in which a GPU takes a mesh through several turns. A tile's edge goes stale a
 * little more in each turn, so only its core is stored, and the halo around that is wasted work. */
#include "base/alloc.h"
#include "graph/loops/mesh.h"
#include "program/launch/group_limit.h"

enum {
    MOST_TURNS = 32,
    WIDEST_HALO = 64,
    GROUP = 512,
    LINE_GROUP = 256, /* A line's halo is cheap, so it takes smaller groups, which wait less. */
    MOST_LANES = 8,
    MOST_HELD_BYTES = 256, /* in a work-item's registers */
    MOST_PIPED_BYTES = 384,
    MOST_RUNS_OF_PLANES = 64,
    MOST_LANE_WEIGHT = 800,
    SHORTEST_ROW = 16, /* work-items; fewer would not read whole lines of memory */
};

/* A model of a compute unit, in microseconds. Only its ratios matter. On an H100 its choices for
 * stencils in two and three dimensions are within a tenth of the best tiling's time. */
static const double LAUNCH_TIME = 4, BARRIER_TIME = 0.1, STEP_TIME = 0.6, BYTE_TIME = 1 / 28e3,
                    WEIGHT_TIME = 1 / 12e4;

/* Cells along one axis, which may lie beyond the mesh's ends. It is empty unless low < high. */
typedef clr_span interval;

static interval hull(interval a, interval b)
{
    if (a.low >= a.high || b.low >= b.high) return a.low < a.high ? a : b;
    return (interval){CLR_MIN(a.low, b.low), CLR_MAX(a.high, b.high)};
}

/* The part of the interval that makes the access, as the mesh wraps around. */
static interval within(interval cells, const clr_cell_access *access, int axis, int64_t extent)
{
    interval found = {0, 0};
    int64_t low = access->low[axis] + ((cells.low - access->low[axis]) / extent - 1) * extent;
    for (; cells.low < cells.high && low < cells.high; low += extent)
        found = hull(found, (interval){CLR_MAX(cells.low, low),
                                       CLR_MIN(cells.high, low + access->length[axis])});
    return found;
}

/* From the cells of each field that are needed after the stage, to those needed before it. */
static interval trace_stage(interval *needed, const clr_mesh *mesh, const clr_mesh_stage *placed,
                            int axis)
{
    const clr_stage *stage = placed->stage;
    interval points = {0, 0};
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_cell_access *access = &placed->accesses[i];
        if (access->field >= 0 && clr_is_store(&stage->references[i]))
            points = hull(points, within(needed[access->field], access, axis, mesh->extents[axis]));
    }
    interval all = points;
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_cell_access *access = &placed->accesses[i];
        if (access->field < 0 || clr_is_store(&stage->references[i])) continue;
        interval own = within(points, access, axis, mesh->extents[axis]);
        own = (interval){own.low + access->shift[axis], own.high + access->shift[axis]};
        needed[access->field] = hull(needed[access->field], own);
        all = hull(all, own);
    }
    return all;
}

/* For each number of turns, how far to either side of a cell its value can come from. */
typedef struct reach {
    int below[MOST_TURNS + 1], above[MOST_TURNS + 1];
} reach;

static void trace_cell(reach *most, const clr_mesh *mesh, int axis, int64_t cell)
{
    interval needed[CLR_MOST_FIELDS] = {0}, all = {cell, cell + 1};
    for (int state = 0; state < mesh->state_count; state++)
        needed[mesh->states[state].field] = all;
    for (int turns = 1; turns <= MOST_TURNS; turns++) {
        bool is_too_wide = cell - all.low > WIDEST_HALO || all.high - cell > WIDEST_HALO;
        for (int place = mesh->stage_count; !is_too_wide && place-- > 0;)
            all = hull(all, trace_stage(needed, mesh, &mesh->stages[place], axis));
        most->below[turns] = CLR_MAX(most->below[turns], (int)(cell - all.low));
        most->above[turns] = CLR_MAX(most->above[turns], (int)(all.high - cell - 1));
        interval earlier[CLR_MOST_FIELDS] = {0};
        for (int field = 0; field < mesh->field_count; field++) {
            int source = mesh->fields[field].source;
            if (source >= 0) earlier[source] = hull(earlier[source], needed[field]);
        }
        memcpy(needed, earlier, sizeof needed);
    }
}

static int64_t distance_to_an_edge(const clr_mesh *mesh, int axis, int64_t cell)
{
    int64_t least = CLR_MIN(cell, mesh->extents[axis] - cell);
    for (const clr_mesh_stage *placed = mesh->stages; placed < mesh->stages + mesh->stage_count;
         placed++) {
        for (size_t i = 0; i < placed->stage->reference_count; i++) {
            const clr_cell_access *access = &placed->accesses[i];
            if (access->field < 0) continue;
            least = CLR_MIN(least, llabs(cell - access->low[axis]));
            least = CLR_MIN(least, llabs(cell - access->low[axis] - access->length[axis]));
        }
    }
    return least;
}

/* Cells that are further from every edge than a halo is wide are all alike. */
static void find_reach(reach *most, const clr_mesh *mesh, int axis)
{
    *most = (reach){0};
    for (int64_t cell = 0; axis < mesh->rank && cell < mesh->extents[axis];) {
        trace_cell(most, mesh, axis, cell);
        cell += CLR_MAX(distance_to_an_edge(mesh, axis, cell) - WIDEST_HALO - 1, 1);
    }
}

/* Bytes for each cell. */
typedef struct footprint {
    int64_t fields, constant; /* in registers: what the loop changes, and what it only loads */
    int64_t exchanged;        /* at most, in local memory */
    int64_t loaded, stored;   /* by a launch */
    int exchanges;
    double plain_time; /* of a turn that is launched by itself */
} footprint;

static bool is_first_of_its_storage(const clr_stage *stage, const clr_reference *reference)
{
    for (const clr_reference *other = stage->references; other < reference; other++)
        if (other->is_used && other->head == reference->head &&
            clr_is_store(other) == clr_is_store(reference))
            return false;
    return true;
}

static void measure_stage(footprint *f, const clr_mesh *mesh, const clr_mesh_stage *placed,
                          double units)
{
    const clr_stage *stage = placed->stage;
    clr_exchange exchange;
    clr_plan_exchange(&exchange, mesh, placed);
    f->exchanged = CLR_MAX(f->exchanged, exchange.bytes);
    f->exchanges += exchange.count > 0;
    int64_t moved = 0;
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_reference *reference = &stage->references[i];
        if (!reference->is_used || reference->head < 0) continue;
        bool is_first = is_first_of_its_storage(stage, reference);
        moved += is_first * reference->item;
        if (placed->accesses[i].field >= 0) continue;
        f->constant += reference->item;
        f->loaded += is_first * reference->item;
    }
    double points = (double)clr_domain_count(&stage->domain, UINT64_MAX) / units;
    double time = points * CLR_MAX((double)moved * BYTE_TIME, stage->weight * WEIGHT_TIME);
    /* Neighbours in other planes come from further away than the nearest cache. */
    if (mesh->rank == 3) time *= 1.3;
    /* Small stages that follow one another share a launch. */
    f->plain_time += time < LAUNCH_TIME / 100 && placed > mesh->stages
                         ? LAUNCH_TIME / 2
                         : CLR_MAX(time + LAUNCH_TIME / 2, LAUNCH_TIME);
}

static footprint measure(const clr_mesh *mesh, double units)
{
    footprint f = {0};
    for (const clr_field *field = mesh->fields; field < mesh->fields + mesh->field_count; field++) {
        f.fields += CLR_MAX(field->item, 4);
        if (field->source >= 0) f.loaded += field->item;
    }
    for (int state = 0; state < mesh->state_count; state++)
        f.stored += mesh->fields[mesh->states[state].field].item;
    for (int place = 0; place < mesh->stage_count; place++)
        measure_stage(&f, mesh, &mesh->stages[place], units);
    return f;
}

typedef struct search {
    const clr_mesh *mesh;
    footprint footprint;
    reach reaches[CLR_MESH_AXES];
    double units, best_time;
    clr_halo_tiling *best;
} search;

/* A tile of up to two dimensions takes one step, over its only plane. */
static void try_planes(search *s, clr_halo_tiling tiling, int lag)
{
    const clr_mesh *mesh = s->mesh;
    double tiles = 1, core = 1, steps = tiling.below[2] + tiling.core[2] + lag;
    for (int axis = 0; axis < CLR_MESH_AXES; axis++) {
        int64_t extent = mesh->extents[clr_mesh_axis_of_tile(mesh, axis)];
        tiles *= (double)clr_divide_up(extent, tiling.core[axis]);
        core *= tiling.core[axis];
    }
    const footprint *f = &s->footprint;
    double cells = steps * tiling.group * tiling.lanes;
    /* A halo's loads mostly find their neighbour's in the cache. */
    double moving = ((cells + core) / 2 * (double)f->loaded + core * (double)f->stored) * BYTE_TIME;
    double computing =
        tiling.turns * (cells * mesh->weight * WEIGHT_TIME + steps * f->exchanges * BARRIER_TIME);
    double rounds = (double)clr_divide_up((int64_t)tiles, (int64_t)s->units);
    double time = CLR_MAX(moving, computing) + CLR_MIN(moving, computing) / 2;
    time = (LAUNCH_TIME + rounds * CLR_MAX(time, steps * STEP_TIME)) / tiling.turns;
    /* Among equals the last has the longest rows, which read memory best. */
    if (tiles > INT32_MAX / GROUP || time > s->best_time) return;
    tiling.tiles = (int64_t)tiles;
    tiling.bytes = (uint64_t)(mesh->extents[0] * mesh->extents[1] * mesh->extents[2] *
                              (f->loaded + f->stored));
    s->best_time = time;
    *s->best = tiling;
}

static void try_rows(search *s, clr_halo_tiling tiling, int lag)
{
    for (int axis = 0; axis < CLR_MESH_AXES; axis++) {
        const reach *own = &s->reaches[clr_mesh_axis_of_tile(s->mesh, axis)];
        int side = axis ? tiling.row : tiling.group / tiling.row * tiling.lanes;
        tiling.below[axis] = own->below[tiling.turns];
        tiling.core[axis] = side - tiling.below[axis] - own->above[tiling.turns];
        if (CLR_MAX(tiling.below[axis], own->above[tiling.turns]) >= WIDEST_HALO) return;
    }
    if (tiling.core[0] < 1 || tiling.core[1] < 1) return;
    int64_t planes = s->mesh->extents[clr_mesh_axis_of_tile(s->mesh, 2)];
    for (int64_t runs = 1; runs <= CLR_MIN(planes, MOST_RUNS_OF_PLANES); runs++) {
        tiling.core[2] = (int)clr_divide_up(planes, runs);
        try_planes(s, tiling, lag);
    }
}

static int64_t count_piped_bytes(const clr_pipeline *pipeline, const clr_mesh *mesh)
{
    int64_t bytes = 0;
    for (const clr_delay_line *line = pipeline->lines;
         line < pipeline->lines + pipeline->line_count; line++)
        bytes += line->depth * CLR_MAX(mesh->fields[line->field].item, 4);
    return bytes;
}

static void try_turns(search *s, clr_halo_tiling tiling)
{
    const clr_mesh *mesh = s->mesh;
    int64_t held = s->footprint.fields + s->footprint.constant, most_held = MOST_HELD_BYTES,
            weight = mesh->weight;
    clr_pipeline pipeline = {0};
    if (mesh->rank == 3) {
        if (!clr_lay_pipeline(&pipeline, mesh, tiling.turns) || pipeline.lag > mesh->extents[0])
            return;
        held = count_piped_bytes(&pipeline, mesh) + tiling.turns * s->footprint.constant;
        most_held = MOST_PIPED_BYTES;
        weight *= tiling.turns;
    }
    int64_t exchanged = s->footprint.exchanged * tiling.group;
    int64_t local_bytes = mesh->planner->tuning.local_bytes;
    if (held > most_held || weight > MOST_LANE_WEIGHT || exchanged > local_bytes) return;
    tiling.lanes = clr_halve_to_fit(MOST_LANES, held, most_held);
    tiling.lanes = clr_halve_to_fit(tiling.lanes, weight, MOST_LANE_WEIGHT);
    tiling.lanes = clr_halve_to_fit(tiling.lanes, exchanged, local_bytes);
    tiling.exchanged = (int)s->footprint.exchanged;
    tiling.halves = 1 + (mesh->rank == 3 && 2 * exchanged * tiling.lanes <= local_bytes);
    int longest = mesh->rank > 1 ? tiling.group : 1;
    for (tiling.row = CLR_MIN(SHORTEST_ROW, longest); tiling.row <= longest; tiling.row *= 2)
        try_rows(s, tiling, pipeline.lag);
}

static bool has_draws(const clr_mesh *mesh)
{
    for (const clr_mesh_stage *placed = mesh->stages; placed < mesh->stages + mesh->stage_count;
         placed++)
        for (size_t i = 0; i < placed->stage->instruction_count; i++)
            if (placed->stage->instructions[i].kind == CLR_DO_DRAW) return true;
    return false;
}

bool clr_choose_halo_tiling(clr_halo_tiling *out, const clr_mesh *mesh)
{
    const clr_planner *p = mesh->planner;
    const claret_device_info *info = &p->device->capabilities.info;
    /* A CPU that is made to take this shape chooses as a GPU would. */
    search s = {mesh, .units = p->device->capabilities.runs_on_host ? 128 : info->compute_units,
                .best = out};
    s.footprint = measure(mesh, s.units);
    s.best_time = 0.8 * s.footprint.plain_time;
    int group = clr_halve_to_fit(mesh->rank > 1 ? GROUP : LINE_GROUP, 1,
                                 (int64_t)clr_most_in_group(p->device));
    *out = (clr_halo_tiling){0};
    if (has_draws(mesh)) return false;
    for (int axis = 0; axis < CLR_MESH_AXES; axis++)
        find_reach(&s.reaches[axis], mesh, axis);
    /* The stages of a single turn gain from a pipeline too. */
    int fewest = mesh->rank == 3 && mesh->stage_count > 1 ? 1 : 2;
    for (int turns = fewest; turns <= MOST_TURNS; turns++)
        try_turns(&s, (clr_halo_tiling){.group = group, .turns = turns});
    return out->turns > 0;
}
