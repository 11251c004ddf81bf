/* Writes the kernels of halo_tiles.cl. With up to two dimensions, field k is the registers fk, and
 * the kernel loops over turns. With three it loops over planes, and delay line k is dk. */
#include "graph/kernels/halo_tiles.h"

#include "base/alloc.h"
#include "expr/code.h"
#include "graph/kernels/instructions.h"
#include "graph/kernels/tile_stage.h"
#include "graph/kernels/turns.h"

#include <stdio.h>

extern const char clr_halo_tiles_cl[];

static void write_transfer(clr_text *text, const clr_tile_writer *w, const char *registers,
                           int index, int block, bool stores)
{
    const clr_field *field = &w->mesh->fields[index];
    size_t word = w->lists->word_count;
    for (int axis = 0; axis < CLR_MESH_AXES; axis++)
        clr_add_tile_word(w, field->extents[clr_mesh_axis_of_tile(w->mesh, axis)]);
    clr_text_printf(text, "    %s_FIELD(%s, %s, block%zu, %zu)\n", stores ? "STORE" : "LOAD",
                    registers, clr_compute_type(field->dtype), clr_add_tile_block(w, block, stores),
                    word);
}

static const char *registers_of(clr_code_name out, const clr_tile_writer *w, int index)
{
    snprintf(out, sizeof(clr_code_name), w->pipeline ? "d%d[0]" : "f%d", index);
    return out;
}

/* `held_in` is a field, or in a pipeline a delay line. */
static void write_load(clr_text *text, const clr_tile_writer *w, int field, int held_in)
{
    int block = w->mesh->planner->versions[w->mesh->fields[field].head].buffer;
    write_transfer(text, w, registers_of((clr_code_name){0}, w, held_in), field, block, false);
}

static void write_store(clr_text *text, const clr_tile_writer *w, clr_mesh_state state, int held_in,
                        const clr_loop_plan *loop)
{
    write_transfer(text, w, registers_of((clr_code_name){0}, w, held_in), state.field,
                   loop->next_blocks[state.buffer], true);
}

static void write_turns(clr_text *body, clr_tile_writer *w, clr_loop_plan *loop)
{
    const clr_mesh *mesh = w->mesh;
    for (int index = 0; index < mesh->field_count; index++) {
        const clr_field *field = &mesh->fields[index];
        clr_text_printf(&w->before, "    %s f%d[width] = {0};\n", clr_compute_type(field->dtype),
                        index);
        if (field->source < 0) continue;
        write_load(&w->before, w, index, index);
        if (field->source != index)
            clr_text_printf(&w->turn, "    if (turn) EACH(l) f%d[l] = f%d[l];\n", index,
                            field->source);
    }
    for (w->placed = mesh->stages; w->placed < mesh->stages + mesh->stage_count; w->placed++)
        clr_write_tile_stage(w);
    clr_text_printf(body, "    const int plane = 0;\n%s", clr_text_string(&w->before));
    clr_declare_turns(body, w->lists, loop);
    clr_text_add(body, "    EACH_TURN {\n");
    clr_write_words_of_turn(body, w->lists, loop, mesh->planner, 0, 0);
    clr_text_printf(body, "%s    }\n", clr_text_string(&w->turn));
    for (int state = 0; state < mesh->state_count; state++)
        write_store(body, w, mesh->states[state], mesh->states[state].field, loop);
}

/* A launch of fewer turns runs the whole pipeline too, but stores from an earlier part of it. The
 * spare turns repeat the last one's words, so that they load nothing beyond their windows. */
static void write_piped_turn(clr_tile_writer *w, int turn, clr_loop_plan *loop)
{
    const clr_mesh *mesh = w->mesh;
    size_t first_offset = w->lists->offset_count, first_number = w->lists->number_count;
    for (int place = 0; place < mesh->stage_count; place++) {
        w->piped = &w->pipeline->stages[turn * mesh->stage_count + place];
        w->placed = w->piped->placed;
        clr_text_printf(&w->turn, "    { AT_PLANE(%d)\n", w->piped->lag);
        clr_write_tile_stage(w);
        clr_text_printf(&w->turn, "    }\n    { AT_PLANE(%d)\n%s    }\n", w->piped->lag - 1,
                        clr_text_string(&w->ahead));
        w->turn.failed |= w->ahead.failed;
        clr_text_free(&w->ahead);
    }
    for (int state = 0; state < mesh->state_count; state++) {
        int line = w->piped->after[mesh->states[state].field], lag = w->pipeline->lines[line].lag;
        clr_text_printf(&w->turn, "    if (turns == %d && IS_CORE_PLANE(%d)) { AT_PLANE(%d)\n",
                        turn + 1, lag, lag);
        write_store(&w->turn, w, mesh->states[state], line, loop);
        clr_text_add(&w->turn, "    }\n");
    }
    clr_text_printf(&w->before, "    { const int turn = min(%d, turns - 1);\n", turn);
    clr_write_words_of_turn(&w->before, w->lists, loop, mesh->planner, first_offset, first_number);
    clr_text_add(&w->before, "    }\n");
}

static void write_pipeline(clr_text *body, clr_tile_writer *w, clr_loop_plan *loop)
{
    const clr_pipeline *pipeline = w->pipeline;
    clr_declare_turns(&w->before, w->lists, loop);
    for (int index = 0; index < pipeline->line_count; index++) {
        const clr_delay_line *line = &pipeline->lines[index];
        clr_text_printf(&w->before, "    %s d%d[%d][width] = {0};\n",
                        clr_compute_type(w->mesh->fields[line->field].dtype), index, line->depth);
        clr_text_printf(&w->turn, "    DELAY(d%d, %d)\n", index, line->depth);
        if (line->lag) continue;
        clr_text_add(&w->turn, "    { AT_PLANE(0)\n");
        write_load(&w->turn, w, line->field, index);
        clr_text_add(&w->turn, "    }\n");
    }
    for (int turn = 0; turn < w->tiling->turns; turn++)
        write_piped_turn(w, turn, loop);
    clr_text_printf(body, "%s    EACH_STEP(%d) {\n%s    }\n", clr_text_string(&w->before),
                    pipeline->lag, clr_text_string(&w->turn));
}

bool clr_write_halo_kernel(clr_text *text, clr_parameter_lists *lists, clr_support *support,
                           const clr_mesh_plan *plan, clr_loop_plan *loop)
{
    const clr_mesh *mesh = &plan->mesh;
    const clr_halo_tiling *tiling = &plan->tiling;
    clr_pipeline pipeline;
    bool is_piped = mesh->rank == 3 && clr_lay_pipeline(&pipeline, mesh, tiling->turns);
    clr_tile_writer w = {mesh, tiling, is_piped ? &pipeline : NULL, lists, .support = support};
    for (int axis = 0; axis < CLR_MESH_AXES; axis++) {
        int64_t extent = mesh->extents[clr_mesh_axis_of_tile(mesh, axis)];
        clr_add_tile_word(&w, extent);
        clr_add_tile_word(&w, tiling->core[axis]);
        clr_add_tile_word(&w, tiling->below[axis]);
        clr_add_tile_word(&w, clr_divide_up(extent, tiling->core[axis]));
    }
    clr_text work = {0}, body = {0};
    (is_piped ? write_pipeline : write_turns)(&work, &w, loop);
    clr_text_printf(&body,
                    "    enum { width = %d, row = %d };\n"
                    "    local ulong2 shared[(%d * GROUP * width + 15) / 16];\n"
                    "    PLACE_CELLS(%d)\n%s",
                    tiling->lanes, tiling->row, CLR_MAX(tiling->halves * tiling->exchanged, 1),
                    mesh->rank, clr_text_string(&work));
    body.failed |= w.before.failed || w.turn.failed || work.failed;
    clr_text_printf(text, "#define GROUP %d\n%s", tiling->group, clr_halo_tiles_cl);
    bool in_memory = clr_write_turns_entry(text, lists, loop, mesh->planner, &body, false);
    clr_text_add(text, "#undef GROUP\n#undef KERNEL_NAME\n");
    clr_text_free(&body);
    clr_text_free(&work);
    clr_text_free(&w.before);
    clr_text_free(&w.turn);
    return in_memory;
}
