/* Turns a plan's stages into launches: a kernel for each, but one for a run of small stages, and
 * the driver's copy where that will do. */
#include "base/alloc.h"
#include "graph/kernels/halo_tiles.h"
#include "graph/kernels/meeting.h"
#include "graph/kernels/sequence.h"
#include "graph/schedule.h"
#include "memory/deferred.h"

#include <assert.h>

/* A CPU driver copies with one core; from here on a kernel is worth its build. */
enum { CPU_KERNEL_FROM = 4 << 20 };

claret_status clr_read_traits(clr_buffer_traits **out, const claret_queue *queue,
                              const clr_tape *batch)
{
    clr_buffer_traits *traits = *out = clr_alloc(batch->buffer_count * sizeof *traits);
    if (!traits) return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < batch->buffer_count; i++) {
        const clr_taped_buffer *taped = &batch->buffers[i];
        const claret_buffer *root = taped->buffer;
        bool has_memory = root && !root->resource.lacks_memory;
        traits[i] = (clr_buffer_traits){
            .bytes = (int64_t)taped->bytes,
            .carried_from = -1,
            .has_memory = has_memory,
            .is_result = taped->is_written &&
                         (!taped->is_dropped || (has_memory && clr_buffer_is_exposed(root))),
            .is_fixed = has_memory && taped->is_written && !clr_buffer_can_swap(root),
            .is_spare = has_memory && taped->is_dropped && root->pool == queue->pool &&
                        clr_buffer_can_swap(root),
            .misalignment = has_memory ? (uint8_t)(clr_buffer_address(root) % 16) : 0};
    }
    return CLARET_OK;
}

static void destroy_schedule(clr_cached *cached)
{
    clr_schedule *schedule = (clr_schedule *)cached;
    for (size_t i = 0; i < schedule->launch_count; i++) {
        clr_kernel_release(schedule->launches[i].kernel);
        free(schedule->launches[i].tiled);
        free(schedule->launches[i].blas);
    }
    free(schedule->launches);
    clr_parameter_lists_free(&schedule->lists);
    free(schedule->fates);
    free(schedule->loop.next_blocks);
    free(schedule->temporaries);
    free(schedule);
}

static bool suits_the_driver(const clr_nest *nest)
{
    const clr_stage *stage = nest->stage;
    if (nest->reduces || nest->ndim > 1 || stage->reference_count != 2) return false;
    const clr_reference *load = &stage->references[0], *store = &stage->references[1];
    return stage->instructions[store->value].kind == CLR_DO_LOAD && load->bounds < 0 &&
           clr_nest_stride(nest, load, 0) == load->item &&
           clr_nest_stride(nest, store, 0) == store->item &&
           clr_block_of(nest->planner, load) != clr_block_of(nest->planner, store) &&
           (!nest->planner->device->capabilities.runs_on_host ||
            nest->extents[0] * load->item < CPU_KERNEL_FROM);
}

/* Gives the groups to launch. */
static int64_t divide_stages(const clr_draft *draft, clr_nest *nests, size_t count)
{
    clr_loop_form form = draft->schedule->loop.form;
    const clr_mesh_plan *plan = &draft->on_mesh;
    if (form == CLR_IN_BANDS) {
        for (size_t i = 0; i < count; i++)
            clr_divide_into_bands(&nests[i], &plan->banding, &plan->mesh, (int)i);
    } else if (form == CLR_WALKED || (form <= CLR_TURN_BY_TURN && count == 1)) {
        clr_nest_divide(nests, form == CLR_WALKED ? CLR_IN_A_WALK : CLR_ALONE);
    } else {
        return clr_divide_sequence(nests, count);
    }
    return nests->groups;
}

static void write_fused(clr_scheduled_launch *launch, clr_text *text, clr_draft *draft,
                        clr_nest *nests, size_t count)
{
    clr_parameter_lists *lists = &draft->schedule->lists;
    clr_loop_plan *loop = &draft->schedule->loop;
    const clr_mesh_plan *plan = &draft->on_mesh;
    if (loop->form == CLR_IN_HALO_TILES) {
        launch->groups = (size_t)plan->tiling.tiles;
        launch->group = (size_t)plan->tiling.group;
        launch->bytes = plan->tiling.bytes;
        launch->has_words_in_memory =
            clr_write_halo_kernel(text, lists, &draft->support, plan, loop);
        return;
    }
    launch->groups = (size_t)divide_stages(draft, nests, count);
    draft->schedule->meets |= launch->meets = clr_is_a_meeting(nests, count);
    launch->group = (size_t)nests->group;
    launch->has_words_in_memory = clr_write_kernel(text, lists, &draft->support, nests, count,
                                                   loop->form > CLR_TURN_BY_TURN ? loop : NULL);
}

static claret_status write_launch(clr_scheduled_launch *launch, clr_kernel_text *kernel,
                                  clr_draft *draft, clr_nest *nests, size_t count)
{
    clr_parameter_lists *lists = &draft->schedule->lists;
    bool loops = draft->schedule->loop.form > CLR_TURN_BY_TURN;
    if (loops) clr_text_add(&kernel->name, "loop of ");
    clr_describe_stage(&kernel->name, nests);
    if (count > 1) clr_text_printf(&kernel->name, " and %zu more", count - 1);
    if (!loops && count == 1 && suits_the_driver(nests)) {
        launch->kind = CLR_DRIVER_COPY;
        for (int i = 0; i < 2; i++) {
            clr_add_offset_word(lists, &draft->planner, &nests->stage->references[i]);
            clr_add_block_use(lists, clr_block_of(&draft->planner, &nests->stage->references[i]),
                              i);
        }
        return CLARET_OK;
    }
    clr_blas_product product;
    if (nests->reduces && clr_describe_for_blas(&product, lists, nests)) {
        launch->kind = CLR_BLAS_CALL;
        clr_text_add(&kernel->name, " by OpenBLAS");
        if (!(launch->blas = clr_alloc(sizeof product))) return CLARET_ERROR_MEMORY;
        *launch->blas = product;
        return CLARET_OK;
    }
    if (!loops && count == 1 && clr_stage_needs_tiles(nests)) {
        launch->kind = CLR_TILED_LAUNCH;
        return clr_tiled_stage_create(&launch->tiled, lists, nests);
    }
    write_fused(launch, &kernel->text, draft, nests, count);
    CLR_TRY(clr_text_status(&kernel->text));
    /* The shape is part of the program's text, and not of the kernel's. */
    const clr_tuning *tuning = &draft->planner.tuning;
    kernel->key =
        clr_hash_more((clr_hash){tuning->gpu_shape + tuning->inline_ptx, tuning->stale_local_ids},
                      kernel->text.data, kernel->text.length);
    return CLARET_OK;
}

/* Whether each turn of a launch works on other memory. If not, only the first has to fetch it. */
static bool walks_on(const clr_draft *draft)
{
    for (size_t i = 0;
         draft->schedule->loop.form == CLR_WALKED && i < draft->planner.batch->buffer_count; i++)
        if (draft->planner.traits[i].step) return true;
    return false;
}

static claret_status add_launch(clr_draft *draft, clr_nest *nests, size_t count)
{
    clr_schedule *schedule = draft->schedule;
    const clr_parameter_lists *lists = &schedule->lists;
    clr_kernel_text *kernel = &draft->kernels[schedule->launch_count];
    clr_scheduled_launch *launch = &schedule->launches[schedule->launch_count++];
    kernel->stage = (size_t)(nests->stage - draft->planner.stages);
    launch->first_word = lists->word_count;
    launch->first_block = lists->block_count;
    for (size_t i = 0; i < count; i++)
        *(walks_on(draft) ? &launch->bytes_per_turn : &launch->bytes) += clr_nest_bytes(&nests[i]);
    CLR_TRY(write_launch(launch, kernel, draft, nests, count));
    launch->word_count = lists->word_count - launch->first_word;
    launch->block_count = lists->block_count - launch->first_block;
    return lists->failed ? CLARET_ERROR_MEMORY : clr_text_status(&kernel->name);
}

/* The launch for the seams is that for the bands, with one more work-item. */
static claret_status add_seams(clr_draft *draft)
{
    clr_schedule *schedule = draft->schedule;
    schedule->launches[schedule->launch_count++] = schedule->launches[0];
    schedule->launches[1].groups++;
    clr_kernel_text *kernel = &draft->kernels[1];
    kernel->key = draft->kernels[0].key;
    kernel->stage = draft->planner.stage_count;
    clr_text_add(&kernel->name, "the same, between the bands");
    return clr_text_status(&kernel->name);
}

static claret_status add_launches(clr_draft *draft)
{
    const clr_planner *p = &draft->planner;
    clr_loop_form form = draft->schedule->loop.form;
    clr_sequence sequence = {0};
    static_assert((int)CLR_MOST_MESH_STAGES <= (int)CLR_LONGEST_SEQUENCE,
                  "a sequence holds a mesh's stages");
    for (size_t index = 0; index < p->stage_count; index++) {
        clr_nest next;
        if (!clr_nest_merge(&next, p, &p->stages[index])) continue;
        if (form <= CLR_TURN_BY_TURN && !clr_sequence_takes(&sequence, &next)) {
            CLR_TRY(add_launch(draft, sequence.nests, sequence.count));
            sequence.count = 0;
        }
        sequence.nests[sequence.count++] = next;
    }
    if (sequence.count) CLR_TRY(add_launch(draft, sequence.nests, sequence.count));
    return form == CLR_IN_BANDS ? add_seams(draft) : CLARET_OK;
}

static void settle_fates(clr_schedule *schedule, const clr_planner *p)
{
    for (size_t i = 0; i < p->batch->buffer_count; i++) {
        int head = p->traits[i].is_result ? p->versions[p->results[i]].head : -1;
        int block = head < 0 ? -1 : p->versions[head].storage.block;
        schedule->fates[i] = (clr_buffer_fate){block == (int)i && !p->traits[i].has_memory,
                                               block == (int)i ? -1 : block};
    }
}

claret_status clr_draft_create(clr_draft *draft, const claret_queue *queue, const clr_tape *batch,
                               const clr_buffer_traits *traits, const bool *varies)
{
    *draft = (clr_draft){.planner = {batch, traits, varies, .device = queue->device}};
    clr_planner *p = &draft->planner;
    /* A batch has one shape, and the check of products covers the arithmetic around them. */
    bool has_product = false;
    for (size_t i = 0; i < batch->count; i++)
        has_product |= clr_is_product(clr_tape_statement(batch, i));
    CLR_TRY(clr_tuning_for(&p->tuning, queue,
                           has_product ? CLR_PATTERN_PRODUCT : CLR_PATTERN_ARITHMETIC));
    p->groups_may_meet = p->tuning.meeting_groups && !queue->timeline->out_of_order;
    CLR_TRY(clr_plan_batch(p));
    clr_schedule *schedule = draft->schedule = clr_alloc_zeroed(1, sizeof *schedule);
    if (!schedule) return CLARET_ERROR_MEMORY;
    clr_cached_init(&schedule->cached, destroy_schedule);
    if (varies) CLR_TRY(clr_choose_loop_form(&schedule->loop, &draft->on_mesh, p));
    schedule->launches = clr_alloc_zeroed(p->stage_count + 1, sizeof *schedule->launches);
    schedule->fates = clr_alloc_zeroed(batch->buffer_count, sizeof *schedule->fates);
    draft->kernels = clr_alloc_zeroed(p->stage_count + 1, sizeof *draft->kernels);
    if (!schedule->launches || !schedule->fates || !draft->kernels) return CLARET_ERROR_MEMORY;
    if (!varies) settle_fates(schedule, p);
    if (!varies || schedule->loop.form) CLR_TRY(add_launches(draft));
    schedule->temporaries = p->temporaries;
    schedule->temporary_count = p->temporary_count;
    p->temporaries = NULL;
    return CLARET_OK;
}

void clr_draft_free(clr_draft *draft)
{
    for (size_t i = 0; draft->kernels && i <= draft->planner.stage_count; i++) {
        clr_text_free(&draft->kernels[i].text);
        clr_text_free(&draft->kernels[i].name);
    }
    free(draft->kernels);
    free(draft->support.reducers);
    clr_mesh_free(&draft->on_mesh.mesh);
    clr_cached_release((clr_cached *)draft->schedule);
    clr_planner_free(&draft->planner);
}
