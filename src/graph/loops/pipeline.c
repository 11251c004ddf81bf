/* Lays out the pipeline that takes a mesh of three dimensions through several turns, a plane at a
 * time. Each stage works on a plane as soon as the earlier stages have made all that it loads. */
#include "base/alloc.h"
#include "graph/loops/mesh.h"

/* A plane is loaded a step before its first use, so that nothing waits for memory. */
enum { LOAD_AHEAD = 1 };

static int add_line(clr_pipeline *pipeline, int field, int lag)
{
    if (pipeline->line_count < CLR_MOST_DELAY_LINES)
        pipeline->lines[pipeline->line_count] = (clr_delay_line){field, lag, 1};
    return pipeline->line_count++;
}

/* A store to part of a field passes the rest on, and so reads it too. */
static int line_read(const clr_pipeline_stage *piped, const clr_mesh *mesh, size_t index)
{
    const clr_reference *reference = &piped->placed->stage->references[index];
    int field = piped->placed->accesses[index].field;
    bool reads = field >= 0 && (!clr_is_store(reference) ||
                                clr_is_in_place(&mesh->planner->versions[reference->version]));
    return reads ? piped->before[field] : -1;
}

static void lay_stage(clr_pipeline_stage *piped, clr_pipeline *pipeline, const clr_mesh *mesh)
{
    const clr_stage *stage = piped->placed->stage;
    const clr_cell_access *accesses = piped->placed->accesses;
    piped->lag = LOAD_AHEAD;
    for (size_t i = 0; i < stage->reference_count; i++) {
        int line = line_read(piped, mesh, i);
        if (line < 0) continue;
        int ready = CLR_MAX(pipeline->lines[line].lag, LOAD_AHEAD);
        piped->lag = CLR_MAX(piped->lag, ready + accesses[i].shift[0]);
    }
    memcpy(piped->after, piped->before, sizeof piped->after);
    for (size_t i = 0; i < stage->reference_count; i++) {
        int field = accesses[i].field, read = line_read(piped, mesh, i);
        if (read >= 0) {
            clr_delay_line *line = &pipeline->lines[read];
            line->depth = CLR_MAX(line->depth, piped->lag - accesses[i].shift[0] - line->lag + 1);
        }
        if (field >= 0 && clr_is_store(&stage->references[i]) &&
            piped->after[field] == piped->before[field])
            piped->after[field] = add_line(pipeline, field, piped->lag);
    }
    pipeline->lag = CLR_MAX(pipeline->lag, piped->lag);
}

bool clr_lay_pipeline(clr_pipeline *pipeline, const clr_mesh *mesh, int turns)
{
    pipeline->line_count = pipeline->lag = 0;
    pipeline->stage_count = turns * mesh->stage_count;
    if (pipeline->stage_count > CLR_MOST_MESH_STAGES) return false;
    for (int place = 0; place < pipeline->stage_count; place++) {
        clr_pipeline_stage *piped = &pipeline->stages[place];
        piped->placed = &mesh->stages[place % mesh->stage_count];
        for (int field = 0; field < mesh->field_count; field++) {
            int from = piped->placed == mesh->stages ? mesh->fields[field].source : field;
            piped->before[field] = from < 0 ? -1
                                   : place  ? piped[-1].after[from]
                                            : add_line(pipeline, field, 0);
        }
        lay_stage(piped, pipeline, mesh);
        if (pipeline->line_count > CLR_MOST_DELAY_LINES) return false;
    }
    return true;
}
