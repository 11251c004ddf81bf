/* Turns a stage's instructions into a snippet, for the map pattern to run through tiles. */
#include "graph/kernels/tiled.h"

#include "base/alloc.h"
#include "expr/lower.h"
#include "expr/variates/variate.h"
#include "patterns/map.h"

enum { LEAST_CROSSED = 12, LEAST_POINTS = 1 << 12 };

struct clr_tiled_stage {
    clr_lowered lowered;
    size_t input_count, count;
    const char *types[CLR_MOST_ARRAYS];
    clr_layout layouts[];
};

static bool is_crossed(const clr_nest *nest, const clr_reference *load)
{
    int last = nest->ndim - 1;
    int64_t along = llabs(clr_nest_stride(nest, load, last));
    for (int loop = 0; loop < last && nest->extents[last] >= LEAST_CROSSED; loop++) {
        int64_t across = llabs(clr_nest_stride(nest, load, loop));
        if (across && across < along && nest->extents[loop] >= LEAST_CROSSED) return true;
    }
    return false;
}

/* A snippet decodes only its inputs, and encodes only its outputs. */
static bool reinterprets(const clr_stage *stage, const clr_instruction *instruction)
{
    for (int i = 0; i < instruction->arity; i++) {
        int operand = stage->instructions[instruction->args[i]].kind;
        if (instruction->kind == CLR_DO_DECODE ? operand != CLR_DO_LOAD : operand == CLR_DO_ENCODE)
            return true;
    }
    return false;
}

bool clr_stage_needs_tiles(const clr_nest *nest)
{
    const clr_stage *stage = nest->stage;
    if (nest->reduces || stage->total_count || stage->bounds_count ||
        clr_nest_points(nest) < LEAST_POINTS || stage->reference_count > CLR_MOST_ARRAYS ||
        stage->instruction_count + stage->reference_count >= CLR_MOST_STEPS)
        return false;
    for (size_t i = 0; i < stage->reference_count; i++)
        if (clr_is_in_a_window(nest->planner, &stage->references[i])) return false;
    size_t numbers = 0;
    bool crosses = false;
    for (size_t i = 0; i < stage->instruction_count; i++) {
        const clr_instruction *instruction = &stage->instructions[i];
        if (instruction->kind == CLR_DO_POSITION || instruction->kind == CLR_DO_ZERO ||
            instruction->kind == CLR_DO_GATHER || instruction->kind == CLR_DO_DRAW ||
            (instruction->kind == CLR_DO_APPLY && clr_is_variate(instruction->op)) ||
            reinterprets(stage, instruction))
            return false;
        numbers += instruction->kind == CLR_DO_NUMBER;
        if (instruction->kind != CLR_DO_LOAD) continue;
        if (!stage->references[instruction->args[0]].is_used) return false;
        crosses |= is_crossed(nest, &stage->references[instruction->args[0]]);
    }
    return crosses && 2 * numbers <= CLR_MOST_SCALARS;
}

static uint16_t add_operand(clr_tiled_stage *tiled, clr_parameter_lists *lists,
                            const clr_nest *nest, const clr_reference *reference)
{
    clr_layout *layout = &tiled->layouts[tiled->count];
    layout->ndim = nest->ndim;
    layout->item = reference->item;
    layout->offset = reference->address.offset;
    for (int loop = 0; loop < nest->ndim; loop++) {
        layout->shape[loop] = nest->extents[loop];
        layout->strides[loop] = clr_nest_stride(nest, reference, loop);
    }
    tiled->types[tiled->count] = clr_storage_type(reference->dtype);
    clr_add_block_use(lists, clr_block_of(nest->planner, reference), clr_is_store(reference));
    return (uint16_t)tiled->count++;
}

/* Step k is instruction k. A snippet decodes as it takes an input, and encodes as it gives one. */
static clr_step step_of(clr_tiled_stage *tiled, clr_parameter_lists *lists, const clr_nest *nest,
                        const clr_instruction *instruction)
{
    const int32_t *args = instruction->args;
    clr_lowered *lowered = &tiled->lowered;
    clr_step step = {instruction->kind == CLR_DO_CAST ? CLR_STEP_CAST : CLR_STEP_APPLY,
                     instruction->dtype,
                     (uint16_t)instruction->op,
                     {(uint16_t)args[0], (uint16_t)args[1], (uint16_t)args[2]}};
    if (instruction->kind == CLR_DO_LOAD)
        step = (clr_step){CLR_STEP_INPUT,
                          step.dtype,
                          0,
                          {add_operand(tiled, lists, nest, &nest->stage->references[args[0]])}};
    if (instruction->kind == CLR_DO_DECODE)
        step = (clr_step){CLR_STEP_INPUT, step.dtype, 0, {lowered->steps[args[0]].args[0]}};
    if (instruction->kind == CLR_DO_ENCODE) step = lowered->steps[args[0]];
    if (instruction->kind != CLR_DO_NUMBER) return step;
    step = (clr_step){CLR_STEP_SCALAR, step.dtype, 0, {(uint16_t)lowered->count.scalars}};
    for (int part = 0; part <= clr_is_complex(step.dtype); part++, lowered->count.scalars++)
        clr_add_number_word(lists, args[0] + part);
    return step;
}

claret_status clr_tiled_stage_create(clr_tiled_stage **out, clr_parameter_lists *lists,
                                     const clr_nest *nest)
{
    const clr_stage *stage = nest->stage;
    clr_tiled_stage *tiled = *out =
        clr_alloc_zeroed(1, sizeof *tiled + stage->reference_count * sizeof(clr_layout));
    if (!tiled) return CLARET_ERROR_MEMORY;
    clr_lowered *lowered = &tiled->lowered;
    for (size_t i = 0; i < stage->instruction_count; i++)
        lowered->steps[lowered->count.steps++] =
            step_of(tiled, lists, nest, &stage->instructions[i]);
    lowered->count.inputs = tiled->input_count = tiled->count;
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_reference *store = &stage->references[i];
        if (!store->is_used || !clr_is_store(store)) continue;
        uint16_t output = (uint16_t)(add_operand(tiled, lists, nest, store) - tiled->input_count);
        lowered->steps[lowered->count.steps++] = (clr_step){CLR_STEP_OUTPUT,
                                                            lowered->steps[store->value].dtype,
                                                            0,
                                                            {(uint16_t)store->value, output}};
    }
    return CLARET_OK;
}

claret_status clr_tiled_stage_launch(const clr_tiled_stage *tiled, claret_queue *queue,
                                     const int64_t *words, claret_buffer *const *blocks,
                                     const clr_block_use *uses)
{
    clr_snippet snippet = clr_lowered_snippet(&tiled->lowered);
    snippet.scalars = (const uint64_t *)words;
    clr_operand operands[CLR_MOST_OPERANDS];
    for (size_t i = 0; i < tiled->count; i++)
        operands[i] = (clr_operand){blocks[uses[i].block], &tiled->layouts[i], tiled->types[i]};
    return clr_map_operands(queue, &snippet, operands, tiled->input_count, tiled->count);
}
