/* Lowered steps as a pattern's snippet. Step k is the array of lanes vk. */
#include "expr/code.h"
#include "expr/lower.h"
#include "expr/table.h"

#include <stdio.h>

typedef struct writer {
    clr_text *source;
    const clr_lowered *kernel;
    bool in_loop; /* neighbouring steps share one loop over the lanes */
} writer;

/* The dtype that an operation works in; the last operand of a where is not its condition. */
static claret_dtype working_dtype(const clr_lowered *kernel, const clr_step *step)
{
    if (step->kind != CLR_STEP_APPLY) return step->dtype;
    return kernel->steps[step->args[clr_operator_at(step->op)->arity - 1]].dtype;
}

static const char *code_of(const clr_lowered *kernel, const clr_step *step)
{
    switch (step->kind) {
    case CLR_STEP_INPUT: return clr_decode_code(step->dtype);
    case CLR_STEP_SCALAR: return clr_number_code(step->dtype);
    case CLR_STEP_CAST: return clr_cast_code(kernel->steps[step->args[0]].dtype, step->dtype);
    case CLR_STEP_APPLY:
        return clr_operator_code(clr_operator_at(step->op), working_dtype(kernel, step));
    case CLR_STEP_OUTPUT: return clr_encode_code(step->dtype);
    default: return step->op == CLR_TOTAL_SCALED ? "scaled($0)" : "$0";
    }
}

static void set_in_loop(writer *w, bool in_loop)
{
    if (w->in_loop != in_loop)
        clr_text_add(w->source, in_loop ? "    EACH_LANE(l) {\n" : "    }\n");
    w->in_loop = in_loop;
}

typedef char operand_name[24];

static void name_operands(operand_name *names, const clr_step *step, bool whole)
{
    for (int i = 0; i < CLR_MOST_ARITY; i++) {
        if (step->kind == CLR_STEP_SCALAR)
            snprintf(names[i], sizeof *names, "scalars[%d]", step->args[0] + i);
        else
            snprintf(names[i], sizeof *names, "%s%d%s", step->kind == CLR_STEP_INPUT ? "in" : "v",
                     step->args[i], whole ? "" : "[l]");
    }
}

static void write_step(writer *w, size_t index)
{
    const clr_step *step = &w->kernel->steps[index];
    const char *code = code_of(w->kernel, step);
    bool whole = clr_code_is_wide(code);
    operand_name names[CLR_MOST_ARITY], result;
    name_operands(names, step, whole);
    bool is_value = step->kind < CLR_STEP_OUTPUT;
    snprintf(result, sizeof result, is_value ? "v%d" : "out%d",
             is_value ? (int)index : step->args[1]);

    set_in_loop(w, !whole);
    clr_text_printf(w->source, whole ? "    " : "        %s[l] = ", result);
    clr_write_code(w->source, code, working_dtype(w->kernel, step),
                   (const char *[]){names[0], names[1], names[2]}, result);
    clr_text_add(w->source, ";\n");
    if (step->dtype == CLARET_F16 &&
        (step->kind == CLR_STEP_CAST || step->kind == CLR_STEP_APPLY)) {
        set_in_loop(w, true);
        clr_text_printf(w->source, "        %s[l] = clr_half_round(%s[l]);\n", result, result);
    }
}

static void write_needed_helpers(clr_text *source, const clr_lowered *kernel)
{
    uint32_t needed = 0;
    clr_special_parts special = 0;
    for (size_t i = 0; i < kernel->count.steps; i++) {
        const clr_step *step = &kernel->steps[i];
        if (step->dtype == CLARET_F16) needed |= 1U << CLARET_F16;
        if (clr_code_needs_helpers(code_of(kernel, step)))
            needed |= 1U << working_dtype(kernel, step);
        special |= clr_code_special_parts(code_of(kernel, step), working_dtype(kernel, step));
    }
    clr_write_special_parts(source, special);
    for (claret_dtype dtype = CLARET_BOOL; dtype <= CLARET_C128; dtype++)
        if (needed >> dtype & 1) clr_write_helpers(source, dtype);
}

static void write_signature(clr_text *source, const clr_lowered *kernel)
{
    clr_text_add(source, "\n#line 1 \"expression\"\nINLINE void element(const ulong *scalars");
    for (size_t i = 0, inputs = 0; i < kernel->count.steps; i++) {
        const clr_step *step = &kernel->steps[i];
        if (step->kind == CLR_STEP_INPUT && step->args[0] == inputs)
            clr_text_printf(source, ", const %s *in%zu", clr_storage_type(step->dtype), inputs++);
    }
    for (size_t i = 0, outputs = 0; i < kernel->count.steps; i++) {
        const clr_step *step = &kernel->steps[i];
        if (step->kind == CLR_STEP_OUTPUT && step->args[1] == outputs)
            clr_text_printf(source, ", %s *out%zu", clr_storage_type(step->dtype), outputs++);
    }
    if (kernel->steps[kernel->count.steps - 1].kind == CLR_STEP_TOTAL)
        clr_text_add(source, ", Total *out0");
    clr_text_add(source, ")\n{\n");
}

static void write_snippet(clr_text *source, const void *details)
{
    const clr_lowered *kernel = details;
    write_needed_helpers(source, kernel);
    write_signature(source, kernel);
    for (size_t i = 0; i < kernel->count.steps; i++)
        if (kernel->steps[i].kind < CLR_STEP_OUTPUT)
            clr_text_printf(source, "    %s v%zu[LANES];\n",
                            clr_compute_type(kernel->steps[i].dtype), i);
    writer w = {source, kernel, false};
    for (size_t i = 0; i < kernel->count.steps; i++)
        write_step(&w, i);
    set_in_loop(&w, false);
    clr_text_add(source, "}\n");
}

/* The first few operations, and the dtype of the result. */
static void describe_snippet(clr_text *name, const void *details)
{
    enum { MOST_NAMED = 6 };
    const clr_lowered *kernel = details;
    for (size_t i = 0, named = 0; i < kernel->count.steps && named <= MOST_NAMED; i++) {
        const clr_step *step = &kernel->steps[i];
        if (step->kind != CLR_STEP_APPLY && step->kind != CLR_STEP_CAST) continue;
        const char *word = step->kind == CLR_STEP_CAST ? "cast" : clr_operator_at(step->op)->name;
        clr_text_printf(name, " %s", named++ < MOST_NAMED ? word : "...");
    }
    clr_text_printf(name, " (%s)", claret_dtype_name(kernel->steps[kernel->count.steps - 1].dtype));
}

clr_snippet clr_lowered_snippet(const clr_lowered *kernel)
{
    clr_hash key = clr_hash_bytes(kernel->steps, kernel->count.steps * sizeof(clr_step));
    return (clr_snippet){.code = {key, write_snippet, kernel, describe_snippet, NULL},
                         .scalars = kernel->scalars,
                         .scalar_count = kernel->count.scalars};
}
