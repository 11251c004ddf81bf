/* Chooses how a loop's turns are run, from the plan of one of them. */
#include "graph/loops/forms.h"

#include "base/alloc.h"
#include "graph/kernels/sequence.h"

/* With so few points, a work-group has nothing to gain from tiles. */
enum { MOST_UNTILED_POINTS = 1024 };

/* Gathers the stages, if one sequence can hold them all. */
static bool gather_all(clr_sequence *sequence, const clr_planner *p)
{
    for (size_t index = 0; index < p->stage_count; index++) {
        clr_nest nest;
        if (!clr_nest_merge(&nest, p, &p->stages[index])) continue;
        if (!clr_sequence_takes(sequence, &nest)) return false;
        sequence->nests[sequence->count++] = nest;
    }
    return sequence->count > 0;
}

static claret_status rotate(bool *can, int **next_blocks, const clr_planner *p, size_t spare)
{
    *next_blocks = clr_alloc((p->batch->buffer_count + p->temporary_count + spare) * sizeof(int));
    if (!*next_blocks) return CLARET_ERROR_MEMORY;
    *can = clr_rotate_blocks(*next_blocks, p);
    return CLARET_OK;
}

/* Tiles overlap, so each state is stored in a second block. Nothing else needs memory. */
static claret_status give_second_blocks(int *next_blocks, clr_planner *p, const clr_mesh *mesh)
{
    int own = (int)p->batch->buffer_count;
    CLR_TRY(clr_reserve(&p->temporaries, &p->temporary_room, (size_t)mesh->state_count,
                        sizeof *p->temporaries));
    p->temporary_count = (size_t)mesh->state_count;
    for (int block = 0; block < own; block++)
        next_blocks[block] = p->traits[block].has_memory ? block : -1;
    for (int state = 0; state < mesh->state_count; state++) {
        int buffer = mesh->states[state].buffer;
        p->temporaries[state] = p->traits[buffer].bytes;
        next_blocks[buffer] = own + state;
        next_blocks[own + state] = buffer;
    }
    return CLARET_OK;
}

static claret_status choose_mesh_form(clr_loop_plan *loop, clr_mesh_plan *plan, clr_planner *p)
{
    bool can_rotate;
    if (!clr_mesh_lay(&plan->mesh, p)) return CLARET_OK;
    CLR_TRY(rotate(&can_rotate, &loop->next_blocks, p, CLR_MOST_FIELDS));
    if (p->tuning.gpu_shape && clr_choose_halo_tiling(&plan->tiling, &plan->mesh)) {
        loop->form = CLR_IN_HALO_TILES;
        loop->most_turns = plan->tiling.turns;
        return give_second_blocks(loop->next_blocks, p, &plan->mesh);
    }
    if (!p->tuning.gpu_shape && can_rotate &&
        clr_choose_banding(&plan->banding, &plan->mesh, loop->next_blocks)) {
        loop->form = CLR_IN_BANDS;
        loop->most_turns = plan->banding.turns;
    }
    return CLARET_OK;
}

/* A mesh needs a plan of its own, which then takes the other's place. */
static claret_status try_mesh(clr_loop_plan *loop, clr_mesh_plan *plan, clr_planner *p)
{
    clr_planner other = {p->batch,  p->traits,           p->varies,
                         p->device, .tuning = p->tuning, .keeps_places = true};
    clr_loop_plan found = {0};
    claret_status status = clr_plan_batch(&other);
    if (!status) status = choose_mesh_form(&found, plan, &other);
    bool is_better = !status && found.form;
    clr_planner_free(is_better ? p : &other);
    free(is_better ? loop->next_blocks : found.next_blocks);
    if (!is_better) return status;
    *p = other;
    *loop = found;
    plan->mesh.planner = p;
    return CLARET_OK;
}

static bool choose_walk(clr_loop_plan *loop, const clr_nest *nest, clr_planner *p)
{
    clr_stage *stage = &p->stages[nest->stage - p->stages];
    if (nest->reduces || !(loop->most_turns = clr_find_walk(stage, p, loop->next_blocks)))
        return false;
    loop->form = CLR_WALKED;
    clr_choose_line_tiles(stage, nest, loop->next_blocks);
    return true;
}

claret_status clr_choose_loop_form(clr_loop_plan *loop, clr_mesh_plan *mesh, clr_planner *p)
{
    bool can_rotate, reduces = false;
    CLR_TRY(rotate(&can_rotate, &loop->next_blocks, p, 0));
    if (!can_rotate) return CLARET_OK;
    clr_sequence all = {0};
    bool is_one_launch = gather_all(&all, p);
    if (is_one_launch && all.count == 1 && choose_walk(loop, all.nests, p)) return CLARET_OK;
    bool is_small = is_one_launch && clr_sequence_is_small(all.nests, all.count);
    bool meets = is_one_launch && (all.count > 1 || clr_nest_suits_a_meeting(all.nests));
    loop->form = is_small ? CLR_IN_ONE_GROUP : meets ? CLR_IN_A_MEETING : CLR_TURN_BY_TURN;
    loop->most_turns = loop->form == CLR_TURN_BY_TURN ? 1 : INT32_MAX;
    int64_t points = 0;
    for (size_t index = 0; index < p->stage_count; index++) {
        points = CLR_MAX(points, clr_domain_count(&p->stages[index].domain, UINT64_MAX));
        reduces |= p->stages[index].reduces;
    }
    bool may_gain = !is_small || (p->tuning.gpu_shape && points > MOST_UNTILED_POINTS);
    return may_gain && !reduces ? try_mesh(loop, mesh, p) : CLARET_OK;
}
