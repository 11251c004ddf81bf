/* Writes a stage's instructions as device code. Each function computes what one pass needs, for the
 * lanes of one piece: values that all lanes share first, then loops over the lanes.
 *
 * Instruction k is vk within its loop, and the array ak where another loop needs it. */
#include "graph/kernels/body.h"
#include "base/alloc.h"
#include "expr/code.h"
#include "graph/kernels/product.h"
#include "patterns/map.h"

#include <stdio.h>

enum { CONCLUSION = -1 };

/* ---- Values ---- */

static const char *value_name(clr_code_name out, const clr_body *b, int index)
{
    const clr_value_notes *notes = &b->values[index];
    bool is_at_hand = notes->is_uniform || notes->loop == b->open_loop;
    snprintf(out, sizeof(clr_code_name), is_at_hand ? "v%d" : "a%d[l]", index);
    return out;
}

static bool is_uniform(const clr_body *b, const clr_instruction *instruction)
{
    int first = instruction->args[0], reference = clr_reference_of(instruction);
    if (reference >= 0 && (clr_lane_stride(b, reference) ||
                           clr_cuts_lanes(b, b->stage->references[reference].bounds)))
        return false;
    if (instruction->kind == CLR_DO_INSIDE) return !clr_cuts_lanes(b, first);
    if (instruction->kind == CLR_DO_TOTAL) return !b->nest->down_columns;
    for (int i = 0; i < instruction->arity; i++)
        if (!b->values[instruction->args[i]].is_uniform) return false;
    return !clr_code_is_wide(clr_instruction_code(b->stage, instruction));
}

static void write_load(const clr_body *b, const clr_instruction *instruction, bool uniform)
{
    clr_code_name type;
    int index = clr_reference_of(instruction);
    const clr_reference_notes *notes = &b->references[index];
    if (b->stage->references[index].carrier) {
        clr_text_printf(b->text, "sum->carried%d[l]", index);
        return;
    }
    if (notes->column >= 0) {
        clr_text_printf(b->text, "c%d[l + %d]", notes->column, notes->shift + CLR_FARTHEST_SHIFT);
        return;
    }
    clr_write_guard(b, index, uniform);
    clr_text_add(b->text, " ? ");
    clr_write_element(b, index, clr_instruction_type(type, instruction),
                      instruction->arity ? value_name((clr_code_name){0}, b, instruction->args[0])
                                         : NULL);
    if (instruction->dtype)
        clr_text_printf(b->text, " : (%s)(0)", clr_instruction_type(type, instruction));
    else
        clr_text_printf(b->text, " : neutral_r%d()", instruction->op);
}

static void write_total(const clr_body *b, const clr_instruction *instruction)
{
    int index = instruction->args[0];
    const clr_total *total = &b->stage->totals[index];
    const char *lane = b->nest->down_columns ? "l" : "0";
    if (total->is_partial)
        clr_text_printf(b->text, "sum->of%d[%s]", index, lane);
    else
        clr_text_printf(b->text, "finish_r%d(sum->of%d[%s], w[%d])", instruction->op, index, lane,
                        clr_number_word(b, &b->divisor_words[index], total->divisor, 1));
}

static void write_operation(const clr_body *b, int index, const char *result)
{
    const clr_instruction *instruction = &b->stage->instructions[index];
    clr_code_name operands[CLR_MOST_ARITY];
    for (int i = 0; i < CLR_MOST_ARITY; i++) {
        if (result)
            snprintf(operands[i], sizeof *operands, "x%d", i);
        else if (i < instruction->arity)
            value_name(operands[i], b, instruction->args[i]);
        else if (instruction->kind == CLR_DO_NUMBER)
            snprintf(operands[i], sizeof *operands, "(ulong)w[%d]",
                     i + clr_number_word(b, &b->values[index].word, instruction->args[0],
                                         1 + clr_is_complex(instruction->dtype)));
    }
    clr_write_instruction(b->text, b->writer->support, b->stage, instruction, operands, result);
}

/* Writes the draw's numbers as an array. */
static void write_draw_numbers(const clr_body *b, int index)
{
    const clr_instruction *instruction = &b->stage->instructions[index];
    b->writer->support->draws[instruction->op] = true;
    clr_text_printf(
        b->text, "    DRAW_NUMBERS(n%d, %d)\n", index,
        clr_number_word(b, &b->values[index].word, instruction->args[1], CLR_DRAW_NUMBERS));
}

static void write_value(const clr_body *b, int index)
{
    const clr_instruction *instruction = &b->stage->instructions[index];
    bool uniform = b->values[index].is_uniform;
    clr_text_printf(b->text, "%s    const %s v%d = %s(", uniform ? "" : "    ",
                    clr_instruction_type((clr_code_name){0}, instruction), index,
                    clr_needs_rounding(b->writer->support, instruction) ? "clr_half_round" : "");
    if (instruction->kind == CLR_DO_LOAD || instruction->kind == CLR_DO_GATHER) {
        write_load(b, instruction, uniform);
    } else if (instruction->kind == CLR_DO_POSITION) {
        clr_text_printf(b->text, "p%d", instruction->args[0]);
        clr_write_lane_offset(b, instruction->args[0]);
    } else if (instruction->kind == CLR_DO_DRAW) {
        clr_text_printf(b->text, "draw_one_d%d(n%d, p%d", instruction->op, index,
                        instruction->args[0]);
        clr_write_lane_offset(b, instruction->args[0]);
        clr_text_add(b->text, ")");
    } else if (instruction->kind == CLR_DO_INSIDE) {
        clr_write_inside(b, instruction->args[0]);
    } else if (instruction->kind == CLR_DO_TOTAL) {
        write_total(b, instruction);
    } else {
        write_operation(b, index, NULL);
    }
    clr_text_add(b->text, ");\n");
    if (b->values[index].is_kept) clr_text_printf(b->text, "        a%d[l] = v%d;\n", index, index);
}

/* ---- Loops ---- */

enum { NO_LOOP = -1, OWN_LOOP = -2 };

static void enter_loop(clr_body *b, int loop)
{
    if (b->open_loop == loop) return;
    if (b->open_loop != NO_LOOP) clr_text_add(b->text, "    }\n");
    if (loop != NO_LOOP) clr_text_add(b->text, "    EACH(l) {\n");
    b->open_loop = loop;
}

static const char *chunk_type(const clr_body *b, int reference)
{
    return clr_unit_type(CLR_MIN(b->stage->references[reference].item * b->width, CLR_WIDEST_UNIT));
}

/* A vector's load, a run of draws, or a built-in function that takes several lanes at once. */
static void write_own_loop(clr_body *b, int index)
{
    const clr_instruction *instruction = &b->stage->instructions[index];
    enter_loop(b, NO_LOOP);
    if (instruction->kind == CLR_DO_LOAD) {
        clr_text_printf(b->text, "    LOAD_VECTOR(a%d, %s, %s, p%d)\n", index,
                        clr_compute_type(instruction->dtype), chunk_type(b, instruction->args[0]),
                        instruction->args[0]);
        return;
    }
    if (instruction->kind == CLR_DO_DRAW) {
        clr_text_printf(b->text, "    DRAW_RUN(a%d, %s, draw_blocks_d%d, %d, n%d, p%d)\n", index,
                        clr_compute_type(instruction->dtype), instruction->op,
                        clr_draws_per_block(instruction->op), index, instruction->args[0]);
        return;
    }
    clr_text_add(b->text, "    EACH_CALL(first) {\n");
    for (int i = 0; i < instruction->arity; i++)
        clr_text_printf(b->text, "        TAKE(%s, x%d, %s)\n",
                        clr_compute_type(b->stage->instructions[instruction->args[i]].dtype), i,
                        value_name((clr_code_name){0}, b, instruction->args[i]));
    clr_text_printf(b->text, "        %s *y = a%d + first;\n        ",
                    clr_compute_type(instruction->dtype), index);
    write_operation(b, index, "y");
    clr_text_add(b->text, ";\n");
    if (clr_needs_rounding(b->writer->support, instruction))
        clr_text_add(b->text, "        EACH_LANE(k) y[k] = clr_half_round(y[k]);\n");
    clr_text_add(b->text, "    }\n");
}

static void use_in_loop(const clr_body *b, int index, int loop)
{
    clr_value_notes *notes = &b->values[index];
    notes->is_kept |= !notes->is_uniform && (notes->loop != loop || loop == OWN_LOOP);
}

/* Whether the lanes take neighbouring words of the stream, and on a GPU whole blocks of them. */
static bool is_run_of_draws(const clr_body *b, const clr_instruction *instruction)
{
    if (instruction->kind != CLR_DO_DRAW || clr_lane_stride(b, instruction->args[0]) != 1)
        return false;
    const clr_reference *position = &b->stage->references[instruction->args[0]];
    int64_t bits = position->address.offset | b->width;
    for (int loop = 0; loop < b->nest->ndim; loop++)
        if (loop != b->nest->lane_loop) bits |= clr_nest_stride(b->nest, position, loop);
    return !b->is_gpu ||
           (b->nest->lane_step == 1 && bits % clr_draws_per_block(instruction->op) == 0);
}

/* A GPU starts all its loads before it uses any, in loop 0, and stores in a loop of its own. */
static void assign_loops(clr_body *b)
{
    int loop = 1;
    for (size_t i = 0; i < b->stage->instruction_count; i++) {
        const clr_instruction *instruction = &b->stage->instructions[i];
        if (!b->is_needed[i]) continue;
        clr_value_notes *notes = &b->values[i];
        bool is_load = instruction->kind == CLR_DO_LOAD;
        notes->is_uniform = is_uniform(b, instruction);
        notes->is_kept = is_load
                             ? clr_is_vector(b, instruction->args[0]) && !notes->is_uniform
                             : is_run_of_draws(b, instruction) ||
                                   clr_code_is_wide(clr_instruction_code(b->stage, instruction));
        notes->loop = notes->is_kept ? OWN_LOOP : is_load && b->is_gpu ? 0 : loop;
        loop += notes->is_kept && !is_load;
        for (int k = 0; k < instruction->arity; k++)
            use_in_loop(b, instruction->args[k], notes->loop);
    }
    b->last_loop = loop + b->is_gpu;
}

static bool stores_here(const clr_body *b, const clr_reference *reference)
{
    /* A store in an earlier phase could change what a later one loads again. */
    return reference->is_used && clr_is_store(reference) &&
           b->phase == (reference->is_per_row ? CONCLUSION : b->phases - 1);
}

static bool adds_here(const clr_body *b, const clr_total *total)
{
    return total->is_used && total->phase == b->phase && !total->product;
}

/* A product has no phases. Their numbers stand for its operands, each of which gives one value. */
static int find_factor(const clr_body *b)
{
    if (!clr_is_product_nest(b->nest) || b->phase == CONCLUSION) return -1;
    return b->phase == CLR_LEFT ? b->stage->totals->value : b->stage->totals->position;
}

static void for_each_sink(clr_body *b, void (*visit)(clr_body *b, int instruction))
{
    if (find_factor(b) >= 0) visit(b, find_factor(b));
    for (size_t i = 0; i < b->stage->reference_count; i++)
        if (stores_here(b, &b->stage->references[i])) visit(b, b->stage->references[i].value);
    for (size_t i = 0; i < b->stage->total_count; i++) {
        const clr_total *total = &b->stage->totals[i];
        if (!adds_here(b, total)) continue;
        visit(b, total->value);
        if (total->position >= 0) visit(b, total->position);
    }
}

static void mark_needed(clr_body *b, int instruction)
{
    b->is_needed[instruction] = true;
}

static void use_in_last_loop(clr_body *b, int instruction)
{
    use_in_loop(b, instruction, b->last_loop);
}

static void write_accumulation(clr_body *b, size_t index)
{
    const clr_total *total = &b->stage->totals[index];
    int code = clr_reducer_code(total->reducer);
    clr_total_form form = total->takes_totals ? CLR_TOTAL_BARE : clr_total_form_of(total->reducer);
    enter_loop(b, b->last_loop);
    clr_text_printf(
        b->text, "        if (EXISTS(l)) sum->of%zu[lane + l] = combine_r%d(sum->of%zu[lane + l], ",
        index, code, index);
    if (form != CLR_TOTAL_BARE)
        clr_text_printf(b->text, "%s_r%d", form == CLR_TOTAL_PLACED ? "placed" : "scaled", code);
    clr_text_printf(b->text, "(%s", value_name((clr_code_name){0}, b, total->value));
    if (form == CLR_TOTAL_PLACED)
        clr_text_printf(b->text, ", %s", value_name((clr_code_name){0}, b, total->position));
    clr_text_add(b->text, "));\n");
}

static void write_store(clr_body *b, int index)
{
    const clr_reference *store = &b->stage->references[index];
    clr_code_name type;
    const char *stored = clr_instruction_type(type, &b->stage->instructions[store->value]);
    const char *when = store->is_stored_last ? "if (lane & LAST_TURN) " : "";
    for (size_t i = 0; i < b->stage->reference_count; i++) {
        if (b->stage->references[i].carrier != store) continue;
        enter_loop(b, b->last_loop);
        clr_text_printf(b->text, "        sum->carried%zu[l] = %s;\n", i,
                        value_name((clr_code_name){0}, b, store->value));
    }
    if (clr_is_vector(b, index)) {
        enter_loop(b, NO_LOOP);
        clr_text_printf(b->text, "    %s{ STORE_VECTOR(%s, %s, %s, p%d) }\n", when,
                        value_name((clr_code_name){0}, b, store->value), stored,
                        chunk_type(b, index), index);
        return;
    }
    enter_loop(b, b->last_loop);
    clr_text_printf(b->text, "        %sif (EXISTS(l)) ", when);
    clr_write_element(b, index, stored, NULL);
    clr_text_printf(b->text, " = %s;\n", value_name((clr_code_name){0}, b, store->value));
}

/* A walk's first turn has to load what the later ones carry. */
static void write_first_loads(const clr_body *b)
{
    for (int i = 0; i < (int)b->stage->reference_count; i++) {
        if (!b->stage->references[i].carrier) continue;
        const char *type = clr_compute_type(b->stage->references[i].dtype);
        clr_text_printf(
            b->text,
            "    if (lane & FIRST_TURN) {\n        EACH(l) sum->carried%d[l] = EXISTS(l) ? ", i);
        clr_write_element(b, i, type, NULL);
        clr_text_printf(b->text, " : (%s)(0);\n    }\n", type);
    }
}

/* ---- Functions ---- */

static void write_declarations(clr_body *b)
{
    const clr_stage *stage = b->stage;
    for (size_t i = 0; i < stage->reference_count; i++) {
        b->references[i].is_used = stores_here(b, &stage->references[i]);
        b->references[i].is_indexed = false;
    }
    for (size_t i = 0; i < stage->instruction_count; i++)
        if (b->is_needed[i] && clr_reference_of(&stage->instructions[i]) >= 0)
            b->references[clr_reference_of(&stage->instructions[i])].is_used = true;
    clr_write_addresses(b);
    write_first_loads(b);
    for (int i = 0; i < (int)stage->instruction_count; i++) {
        if (b->is_needed[i] && stage->instructions[i].kind == CLR_DO_DRAW) write_draw_numbers(b, i);
        if (b->is_needed[i] && b->values[i].is_uniform) write_value(b, i);
        if (b->is_needed[i] && b->values[i].is_kept)
            clr_text_printf(b->text, "    %s a%d[%d];\n",
                            clr_instruction_type((clr_code_name){0}, &stage->instructions[i]), i,
                            b->width);
    }
}

static void write_lane_values(clr_body *b, bool only_loads)
{
    for (int i = 0; i < (int)b->stage->instruction_count; i++) {
        bool is_early = b->is_gpu && b->stage->instructions[i].kind == CLR_DO_LOAD;
        if (!b->is_needed[i] || b->values[i].is_uniform || is_early != only_loads) continue;
        if (b->values[i].loop == OWN_LOOP) {
            write_own_loop(b, i);
        } else {
            enter_loop(b, b->values[i].loop);
            write_value(b, i);
        }
    }
}

static void write_heading(const clr_body *b)
{
    clr_code_name name = "conclude", result = "OWN(Totals) *sum";
    if (find_factor(b) >= 0) {
        snprintf(name, sizeof name, b->phase == CLR_LEFT ? "left" : "right");
        snprintf(result, sizeof result, "%s *piece",
                 clr_compute_type(b->stage->totals->reducer.total));
    } else if (b->phase != CONCLUSION) {
        snprintf(name, sizeof name, "phase%d", b->phase);
    }
    clr_text_printf(
        b->text,
        "INLINE void OWN(%s)(Words w, MEMORY, const Index *at, int count, %s, int lane)\n"
        "{\n    enum { width = %d };\n",
        name, result, b->width);
}

static void write_function(clr_body *b, int phase)
{
    const clr_stage *stage = b->stage;
    b->phase = phase;
    b->has_lanes = phase != CONCLUSION || b->nest->down_columns;
    b->width = b->has_lanes ? b->nest->width : b->is_gpu ? 1 : 8;
    b->open_loop = NO_LOOP;
    memset(b->is_needed, 0, stage->instruction_count);
    for_each_sink(b, mark_needed);
    clr_stage_mark_operands(stage, b->is_needed);
    assign_loops(b);
    for_each_sink(b, use_in_last_loop);

    write_heading(b);
    write_declarations(b);
    write_lane_values(b, true);
    write_lane_values(b, false);
    for (size_t i = 0; i < stage->total_count; i++)
        if (adds_here(b, &stage->totals[i])) write_accumulation(b, i);
    for (int i = 0; i < (int)stage->reference_count; i++)
        if (stores_here(b, &stage->references[i])) write_store(b, i);
    if (find_factor(b) >= 0) {
        enter_loop(b, b->last_loop);
        clr_text_printf(b->text, "        piece[l] = %s;\n",
                        value_name((clr_code_name){0}, b, find_factor(b)));
    }
    enter_loop(b, NO_LOOP);
    clr_text_add(b->text, "}\n");
}

int clr_count_phases(int *with_totals, const clr_stage *stage)
{
    *with_totals = 0;
    for (size_t i = 0; i < stage->total_count; i++)
        if (stage->totals[i].is_used)
            *with_totals = CLR_MAX(*with_totals, stage->totals[i].phase + 1);
    int phases = CLR_MAX(*with_totals, 1);
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_reference *store = &stage->references[i];
        if (store->is_used && clr_is_store(store) && !store->is_per_row)
            phases = CLR_MAX(phases, stage->instructions[store->value].phase + 1);
    }
    return phases;
}

static void write_factors(clr_body *b)
{
    for (int side = CLR_LEFT; side <= CLR_RIGHT; side++) {
        clr_nest own = clr_operand_nest(b->writer->nest, side);
        b->nest = &own;
        write_function(b, side);
        b->nest = b->writer->nest;
    }
}

static void write_functions(clr_body *b)
{
    const clr_stage *stage = b->stage;
    for (size_t i = 0; i < stage->instruction_count; i++)
        b->values[i].word = CLR_NO_WORD;
    b->divisor_words = b->bounds_words + stage->bounds_count;
    for (size_t i = 0; i < stage->bounds_count + stage->total_count; i++)
        b->bounds_words[i] = CLR_NO_WORD;
    for (int i = 0; i < (int)stage->reference_count; i++)
        if (stage->references[i].is_used) clr_note_reference(b, i);
    b->phases = clr_count_phases(&(int){0}, stage);
    if (clr_is_product_nest(b->nest))
        write_factors(b);
    else
        for (int phase = 0; phase < b->phases; phase++)
            write_function(b, phase);
    if (b->nest->reduces) write_function(b, CONCLUSION);
    if (stage->tile_turns) clr_write_tile_mover(b);
}

void clr_write_bodies(const clr_stage_writer *writer)
{
    const clr_stage *stage = writer->nest->stage;
    clr_body b = {.writer = writer,
                  .nest = writer->nest,
                  .stage = stage,
                  .text = writer->text,
                  .is_gpu = writer->nest->planner->tuning.gpu_shape,
                  .values = clr_alloc_zeroed(stage->instruction_count, sizeof *b.values),
                  .references = clr_alloc_zeroed(stage->reference_count, sizeof *b.references),
                  .bounds_words =
                      clr_alloc_zeroed(stage->bounds_count + stage->total_count + 1, sizeof(int)),
                  .is_needed = clr_alloc_zeroed(stage->instruction_count, sizeof(bool))};
    if (b.values && b.references && b.bounds_words && b.is_needed)
        write_functions(&b);
    else
        writer->lists->failed = true;
    free(b.values);
    free(b.references);
    free(b.bounds_words);
    free(b.is_needed);
}
