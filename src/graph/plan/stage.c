/* Builds a stage, with equal work on equal values done once. */
#include "graph/plan/stage.h"

#include "base/alloc.h"
#include "expr/code.h"
#include "expr/draw.h"
#include "expr/table.h"
#include "expr/variates/variate.h"

void clr_stage_clear(clr_stage *stage)
{
    stage->instruction_count = stage->reference_count = 0;
    stage->bounds_count = stage->total_count = 0;
    stage->weight = 0;
    stage->reduces = false;
}

void clr_stage_free(clr_stage *stage)
{
    free(stage->instructions);
    free(stage->references);
    free(stage->bounds);
    free(stage->totals);
}

static int append(clr_stage *stage, void *items, size_t *count, size_t *room, const void *item,
                  size_t size)
{
    stage->failed = stage->failed || clr_reserve(items, room, *count + 1, size);
    if (stage->failed) return 0;
    char *first;
    memcpy((void *)&first, items, sizeof first);
    memcpy(first + *count * size, item, size);
    return (int)(*count)++;
}

int clr_operation_cost(int op, claret_dtype dtype)
{
    if (clr_is_variate(op)) return clr_variate_cost(op);
    const char *code = clr_operator_code(clr_operator_at(op), dtype);
    if (op == CLARET_OP_DIVIDE || op == CLARET_OP_SQRT || op == CLARET_OP_RECIPROCAL)
        return clr_is_complex(dtype) ? 20 : 6;
    if (op == CLARET_OP_WHERE || !code) return 1;
    if (op >= CLARET_OP_J0 && op <= CLARET_OP_XLOG1PY) return 60; /* the special functions */
    if (clr_code_is_wide(code)) return 25;
    if (!clr_code_needs_helpers(code)) return 1;
    return op == CLARET_OP_CLIP || op == CLARET_OP_MULTIPLY ? 4 : 20;
}

/* A value that is stored and then loaded in one stage keeps its bits. */
static int find_inverse(const clr_stage *stage, clr_instruction instruction)
{
    if (instruction.kind != CLR_DO_DECODE && instruction.kind != CLR_DO_ENCODE) return -1;
    const clr_instruction *operand = &stage->instructions[instruction.args[0]];
    int inverse = instruction.kind == CLR_DO_DECODE ? CLR_DO_ENCODE : CLR_DO_DECODE;
    return operand->kind == inverse ? operand->args[0] : -1;
}

int clr_stage_add(clr_stage *stage, clr_instruction instruction)
{
    if (stage->failed) return 0;
    int inverse = find_inverse(stage, instruction), newest = 0;
    if (inverse >= 0) return inverse;
    instruction.phase = 0;
    if (instruction.kind == CLR_DO_TOTAL)
        instruction.phase = (uint8_t)(stage->totals[instruction.args[0]].phase + 1);
    for (int i = 0; i < instruction.arity; i++) {
        int operand = instruction.args[i];
        instruction.phase = CLR_MAX(instruction.phase, stage->instructions[operand].phase);
        newest = CLR_MAX(newest, operand);
    }
    for (size_t i = (size_t)newest; i < stage->instruction_count; i++)
        if (!memcmp(&stage->instructions[i], &instruction, sizeof instruction)) return (int)i;
    if (instruction.kind == CLR_DO_APPLY)
        stage->weight += clr_code_weight(clr_operation_cost(
            instruction.op, stage->instructions[instruction.args[instruction.arity - 1]].dtype));
    else if (instruction.kind == CLR_DO_DRAW)
        stage->weight += clr_code_weight(clr_draw_cost(instruction.op));
    else
        stage->weight += instruction.kind != CLR_DO_NUMBER;
    return append(stage, &stage->instructions, &stage->instruction_count, &stage->instruction_room,
                  &instruction, sizeof instruction);
}

int clr_stage_add_bounds(clr_stage *stage, const clr_bounds *bounds)
{
    size_t bytes = stage->domain.ndim * sizeof(int64_t);
    for (size_t i = 0; i < stage->bounds_count; i++)
        if (!memcmp(stage->bounds[i].low, bounds->low, bytes) &&
            !memcmp(stage->bounds[i].high, bounds->high, bytes))
            return (int)i;
    return append(stage, &stage->bounds, &stage->bounds_count, &stage->bounds_room, bounds,
                  sizeof *bounds);
}

int clr_stage_find_load(const clr_stage *stage, const clr_reference *load)
{
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_reference *known = &stage->references[i];
        if (!clr_is_store(known) && known->head == load->head && known->dtype == load->dtype &&
            known->bounds == load->bounds && known->is_gathered == load->is_gathered &&
            clr_same_address(&known->address, &load->address, stage->domain.ndim))
            return (int)i;
    }
    return -1;
}

int clr_stage_add_reference(clr_stage *stage, const clr_reference *reference)
{
    int known = clr_is_store(reference) ? -1 : clr_stage_find_load(stage, reference);
    if (known >= 0) return known;
    int index = append(stage, &stage->references, &stage->reference_count, &stage->reference_room,
                       reference, sizeof *reference);
    if (stage->failed) return 0;
    clr_reference *added = &stage->references[index];
    added->span = added->is_gathered ? (clr_span){0, INT64_MAX}
                                     : clr_region_span(clr_reference_region(stage, added));
    added->is_used = true;
    return index;
}

int clr_stage_add_total(clr_stage *stage, const clr_total *total)
{
    if (stage->failed) return 0;
    clr_total added = *total;
    added.phase = stage->instructions[total->value].phase;
    stage->reduces = true;
    return append(stage, &stage->totals, &stage->total_count, &stage->total_room, &added,
                  sizeof added);
}

void clr_stage_mark_operands(const clr_stage *stage, bool *marks)
{
    for (size_t i = stage->instruction_count; i-- > 0;)
        for (int k = 0; marks[i] && k < stage->instructions[i].arity; k++)
            marks[stage->instructions[i].args[k]] = true;
}
