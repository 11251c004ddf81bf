/* The device code of single instructions, whatever loops they are in. */
#ifndef CLR_GRAPH_KERNELS_INSTRUCTIONS_H
#define CLR_GRAPH_KERNELS_INSTRUCTIONS_H

#include "graph/kernels/source.h"

/* Room for the name of a type or a value. */
typedef char clr_code_name[40];

const char *clr_instruction_type(clr_code_name out, const clr_instruction *instruction);
/* The dtype that an operation works in; the last operand of a where is not its condition. */
claret_dtype clr_working_dtype(const clr_stage *stage, const clr_instruction *instruction);
/* A template, as in the operator table. */
const char *clr_instruction_code(const clr_stage *stage, const clr_instruction *instruction);
/* Fills that in. Only code that is wide needs a result. */
void clr_write_instruction(clr_text *text, clr_support *support, const clr_stage *stage,
                           const clr_instruction *instruction,
                           clr_code_name operands[CLR_MOST_ARITY], const char *result);
/* float16 is computed as float, and rounded after every step. */
bool clr_needs_rounding(clr_support *support, const clr_instruction *instruction);

#endif
