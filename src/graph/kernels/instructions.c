/* Finds each instruction's template in the operator table, and notes the helpers that it calls. */
#include "graph/kernels/instructions.h"

#include "expr/code.h"
#include "expr/table.h"
#include "expr/variates/variate.h"

#include <stdio.h>

const char *clr_instruction_type(clr_code_name out, const clr_instruction *instruction)
{
    if (instruction->dtype) return clr_compute_type(instruction->dtype);
    snprintf(out, sizeof(clr_code_name), "Total_r%d", instruction->op);
    return out;
}

claret_dtype clr_working_dtype(const clr_stage *stage, const clr_instruction *instruction)
{
    if (instruction->kind != CLR_DO_APPLY) return instruction->dtype;
    return stage->instructions[instruction->args[instruction->arity - 1]].dtype;
}

const char *clr_instruction_code(const clr_stage *stage, const clr_instruction *instruction)
{
    claret_dtype from = instruction->arity ? stage->instructions[instruction->args[0]].dtype : 0;
    switch (instruction->kind) {
    case CLR_DO_NUMBER: return clr_number_code(instruction->dtype);
    case CLR_DO_DECODE: return clr_decode_code(instruction->dtype);
    case CLR_DO_ENCODE: return clr_encode_code(from);
    case CLR_DO_CAST: return clr_cast_code(from, instruction->dtype);
    case CLR_DO_APPLY:
        return clr_operator_code(clr_operator_at(instruction->op),
                                 clr_working_dtype(stage, instruction));
    default: return "($T)(0)";
    }
}

void clr_write_instruction(clr_text *text, clr_support *support, const clr_stage *stage,
                           const clr_instruction *instruction,
                           clr_code_name operands[CLR_MOST_ARITY], const char *result)
{
    const char *code = clr_instruction_code(stage, instruction);
    claret_dtype dtype = clr_working_dtype(stage, instruction);
    if (instruction->kind == CLR_DO_ENCODE) dtype = stage->instructions[instruction->args[0]].dtype;
    if (clr_code_needs_helpers(code)) support->helpers |= 1U << dtype;
    support->special |= clr_code_special_parts(code, dtype);
    if (instruction->kind == CLR_DO_APPLY && clr_is_variate(instruction->op))
        support->variates |= 1U << clr_variate_real(instruction->op);
    clr_write_code(text, code, dtype, (const char *[]){operands[0], operands[1], operands[2]},
                   result);
}

bool clr_needs_rounding(clr_support *support, const clr_instruction *instruction)
{
    if (instruction->dtype == CLARET_F16) support->helpers |= 1U << CLARET_F16;
    return instruction->dtype == CLARET_F16 && instruction->kind >= CLR_DO_CAST;
}
