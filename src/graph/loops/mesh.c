/* Finds the fields of a turn, and the cells that each of its loads and stores reaches. */
#include "graph/loops/mesh.h"

#include "base/alloc.h"

enum { FARTHEST_SHIFT = 8 };

static int find_field(const clr_mesh *mesh, int head)
{
    for (int field = 0; field < mesh->field_count; field++)
        if (mesh->fields[field].head == head) return field;
    return -1;
}

/* The buffer whose last value this one has in the next turn, or -1 if it has no use for one. */
static int source_of(const clr_planner *p, int buffer)
{
    const clr_buffer_traits *traits = &p->traits[buffer];
    return traits->carried_from >= 0                 ? traits->carried_from
           : traits->has_memory && traits->is_result ? buffer
                                                     : -1;
}

/* Storages that hold one array at different times have the same number, and one shape. */
static int array_of(const clr_planner *p, int head)
{
    int buffer = p->versions[head].buffer;
    return buffer < 0                            ? -1 - head
           : p->traits[buffer].carried_from >= 0 ? p->traits[buffer].carried_from
                                                 : buffer;
}

static bool find_frame(clr_frame *frame, const clr_mesh *mesh, const clr_reference *own)
{
    const clr_planner *p = mesh->planner;
    for (int place = 0; place < mesh->stage_count; place++) {
        const clr_stage *stage = mesh->stages[place].stage;
        for (size_t i = 0; i < stage->reference_count; i++) {
            const clr_reference *other = &stage->references[i];
            if (!other->is_used || other->head < 0 ||
                array_of(p, other->head) != array_of(p, own->head))
                continue;
            if (other->dtype != own->dtype ||
                !clr_frame_add(frame, clr_reference_region(stage, other)))
                return false;
        }
    }
    return frame->count <= CLR_MESH_AXES && frame->strides[frame->count - 1] == own->item;
}

static bool add_field(clr_mesh *mesh, const clr_reference *reference)
{
    clr_frame frame = {0};
    if (mesh->field_count == CLR_MOST_FIELDS || clr_is_in_a_window(mesh->planner, reference) ||
        !find_frame(&frame, mesh, reference) || (mesh->rank && mesh->rank != frame.count))
        return false;
    mesh->rank = frame.count;
    clr_field *field = &mesh->fields[mesh->field_count++];
    *field =
        (clr_field){reference->head, reference->dtype, reference->item, {1, 1, 1}, .source = -1};
    int64_t bytes = mesh->planner->versions[reference->head].bytes;
    for (int axis = 0; axis < frame.count; bytes = frame.strides[axis++]) {
        field->strides[axis] = frame.strides[axis];
        field->extents[axis] = bytes / frame.strides[axis];
        mesh->extents[axis] = CLR_MAX(mesh->extents[axis], field->extents[axis]);
        if (bytes % frame.strides[axis] || field->extents[axis] > INT32_MAX / 2) return false;
    }
    return true;
}

static bool find_fields(clr_mesh *mesh)
{
    const clr_planner *p = mesh->planner;
    for (int place = 0; place < mesh->stage_count; place++) {
        const clr_stage *stage = mesh->stages[place].stage;
        for (size_t i = 0; i < stage->reference_count; i++) {
            const clr_reference *reference = &stage->references[i];
            if (!reference->is_used || reference->head < 0 ||
                find_field(mesh, reference->head) >= 0)
                continue;
            const clr_version *head = &p->versions[reference->head];
            bool changes = clr_is_store(reference) ||
                           (head->kind == CLR_INITIAL && source_of(p, head->buffer) >= 0);
            if (changes && !add_field(mesh, reference)) return false;
        }
    }
    return true;
}

static bool find_states(clr_mesh *mesh)
{
    const clr_planner *p = mesh->planner;
    for (int field = 0; field < mesh->field_count; field++)
        if (p->versions[mesh->fields[field].head].kind == CLR_INITIAL)
            mesh->fields[field].source = field;
    for (int buffer = 0; buffer < (int)p->batch->buffer_count; buffer++) {
        int source = source_of(p, buffer);
        if (source < 0) continue;
        int last = find_field(mesh, p->versions[p->results[source]].head);
        if (last < 0 || mesh->state_count == CLR_MOST_FIELDS || p->traits[buffer].is_fixed)
            return false;
        mesh->states[mesh->state_count++] = (clr_mesh_state){buffer, last};
        for (clr_field *field = mesh->fields; field < mesh->fields + mesh->field_count; field++)
            if (field->source >= 0 && p->versions[field->head].buffer == buffer)
                field->source = last;
    }
    return mesh->state_count > 0;
}

/* Gives the cell of the region's first element, if the stage's axes run along the field's. */
static bool find_first_cell(clr_cell_access *access, int64_t cell[CLR_MESH_AXES],
                            const clr_mesh *mesh, const clr_mesh_stage *placed,
                            const clr_reference *reference)
{
    const clr_field *field = &mesh->fields[access->field];
    clr_region region = clr_reference_region(placed->stage, reference);
    int64_t rest = reference->span.low;
    for (int axis = 0; axis < CLR_MESH_AXES; axis++) {
        int own = placed->axes[axis];
        access->low[axis] = own >= 0 && region.bounds ? region.bounds->low[own] : 0;
        access->length[axis] = own >= 0 && region.bounds
                                   ? region.bounds->high[own] - access->low[axis]
                                   : placed->lengths[axis];
        cell[axis] = axis < mesh->rank ? rest / field->strides[axis] : 0;
        rest -= cell[axis] * field->strides[axis];
        if (cell[axis] + access->length[axis] > field->extents[axis] ||
            (access->length[axis] > 1 && reference->address.strides[own] != field->strides[axis]))
            return false;
    }
    return !rest;
}

static bool place_access(const clr_mesh *mesh, const clr_mesh_stage *placed, size_t index)
{
    const clr_reference *reference = &placed->stage->references[index];
    clr_cell_access *access = &placed->accesses[index];
    access->field =
        reference->is_used && reference->head >= 0 ? find_field(mesh, reference->head) : -1;
    if (reference->is_used && reference->is_gathered) return false;
    if (access->field < 0) return true;
    int64_t cell[CLR_MESH_AXES] = {0};
    if (!find_first_cell(access, cell, mesh, placed, reference)) return false;
    for (int axis = 0; axis < CLR_MIN(mesh->rank, CLR_MESH_AXES); axis++) {
        access->low[axis] += placed->corner[axis];
        int64_t shift = cell[axis] - access->low[axis], extent = mesh->extents[axis];
        if (2 * llabs(shift) > extent) shift += shift < 0 ? extent : -extent;
        if (llabs(shift) > (clr_is_store(reference) ? 0 : FARTHEST_SHIFT)) return false;
        access->shift[axis] = (int)shift;
    }
    return true;
}

/* A stage lies where it stores. */
static bool place_stage(const clr_mesh *mesh, clr_mesh_stage *placed)
{
    const clr_stage *stage = placed->stage;
    const clr_reference *store = stage->references;
    while (!store->is_used || !clr_is_store(store))
        store++;
    clr_cell_access first = {find_field(mesh, store->head), {0}, {0}, {0}};
    int matched = 0;
    for (int axis = 0; axis < CLR_MESH_AXES; axis++) {
        bool runs_along =
            matched < stage->domain.ndim &&
            store->address.strides[matched] == mesh->fields[first.field].strides[axis];
        placed->lengths[axis] = runs_along ? stage->domain.extents[matched] : 1;
        placed->axes[axis] = runs_along ? matched++ : -1;
    }
    if (matched < stage->domain.ndim ||
        !find_first_cell(&first, placed->corner, mesh, placed, store) ||
        !(placed->accesses = calloc(stage->reference_count, sizeof *placed->accesses)))
        return false;
    for (size_t i = 0; i < stage->reference_count; i++)
        if (!place_access(mesh, placed, i)) return false;
    return true;
}

bool clr_mesh_lay(clr_mesh *mesh, const clr_planner *planner)
{
    *mesh = (clr_mesh){planner, .extents = {1, 1, 1}};
    size_t references = 0;
    for (size_t index = 0; index < planner->stage_count; index++) {
        clr_nest nest;
        if (!clr_nest_merge(&nest, planner, &planner->stages[index])) continue;
        if (nest.reduces || mesh->stage_count == CLR_MOST_MESH_STAGES) return false;
        mesh->stages[mesh->stage_count++].stage = nest.stage;
        mesh->weight += nest.stage->weight;
        references += nest.stage->reference_count;
    }
    if (references > CLR_MOST_MESH_REFERENCES || !find_fields(mesh) || !find_states(mesh))
        return false;
    for (int place = 0; place < mesh->stage_count; place++)
        if (!place_stage(mesh, &mesh->stages[place])) return false;
    return true;
}

void clr_mesh_free(clr_mesh *mesh)
{
    for (int place = 0; place < mesh->stage_count; place++)
        free(mesh->stages[place].accesses);
}
