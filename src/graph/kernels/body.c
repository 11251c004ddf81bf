/* Writes a stage's instructions as device code. Each function computes what one pass needs, for the
 * lanes of one piece: values that all lanes share first, then loops over the lanes.
 *
 * Instruction k is vk within its loop, and the array ak where another loop needs it. Loads whose
 * strides are alike share an index, so shifted views of one array differ only by a constant. */
#include "base/alloc.h"
#include "expr/code.h"
#include "expr/table.h"
#include "graph/kernels/source.h"
#include "patterns/map.h"

#include <stdio.h>

enum { CONCLUSION = -1, NO_WORD = -1, FARTHEST_SHIFT = 4 };

typedef struct value_notes {
    int word;        /* of a number */
    int loop;        /* of lanes, in which it is computed */
    bool is_uniform; /* the same in all lanes */
    bool is_kept;    /* in an array */
} value_notes;

typedef struct reference_notes {
    int word, block;
    int leader; /* the first reference with the same strides */
    int stride_words[CLR_MOST_NESTED + 1];

    /* The rest hold for one function. */
    bool is_used, is_indexed;
    int column,
        shift; /* the first load of its column, or -1; and how many lanes it is beyond that */
} reference_notes;

typedef struct body {
    const clr_stage_writer *writer;
    const clr_nest *nest;
    const clr_stage *stage;
    clr_text *text;
    bool is_gpu;
    int phases;
    value_notes *values;
    reference_notes *references;
    int *bounds_words, *divisor_words;

    /* Of the function that is being written. */
    int phase, width;
    bool has_lanes; /* that lie along the lane loop; a row's conclusion has one */
    bool *is_needed;
    int open_loop, last_loop;
} body;

typedef char name[40];

static int next_word(const body *b)
{
    return (int)(b->writer->lists->word_count - b->writer->first_word);
}

static int add_word(const body *b, int64_t value)
{
    int word = next_word(b);
    clr_add_word(b->writer->lists, value);
    return word;
}

static int number_word(const body *b, int *word, int number, claret_dtype dtype)
{
    if (*word != NO_WORD) return *word;
    *word = next_word(b);
    for (int part = 0; part <= clr_is_complex(dtype); part++)
        clr_add_number_word(b->writer->lists, number + part);
    return *word;
}

/* ---- Addresses ---- */

/* The splits of a reduction count as a loop after the last. */
static int64_t stride_along(const body *b, int index, int loop)
{
    const clr_reference *reference = &b->stage->references[index];
    return loop == b->nest->ndim ? reference->split_stride
                                 : clr_nest_stride(b->nest, reference, loop);
}

static int64_t lane_stride(const body *b, int index)
{
    return b->has_lanes ? stride_along(b, index, b->nest->lane_loop) : 0;
}

static int find_leader(const body *b, int index)
{
    for (int other = 0;; other++) {
        bool is_alike = b->stage->references[other].is_used;
        for (int loop = 0; is_alike && loop <= b->nest->ndim; loop++)
            is_alike = stride_along(b, other, loop) == stride_along(b, index, loop);
        if (is_alike) return other;
    }
}

/* Each storage has a pointer, even if two share a block, so that the text is the same either way.
 */
static int find_pointer(const body *b, int index)
{
    const clr_reference *own = &b->stage->references[index];
    clr_parameter_lists *lists = b->writer->lists;
    for (int other = 0; other < index && !lists->failed; other++) {
        if (!b->stage->references[other].is_used || b->stage->references[other].head != own->head)
            continue;
        lists->blocks[b->writer->first_block + b->references[other].block].write |=
            clr_is_store(own);
        return b->references[other].block;
    }
    int pointer = (int)(lists->block_count - b->writer->first_block);
    clr_add_block_use(lists, clr_block_of(b->nest->planner, own), clr_is_store(own));
    return pointer;
}

static void note_reference(const body *b, int index)
{
    const clr_reference *reference = &b->stage->references[index];
    reference_notes *notes = &b->references[index];
    notes->word = add_word(b, reference->address.offset);
    notes->leader = find_leader(b, index);
    if (reference->head >= 0) notes->block = find_pointer(b, index);
    for (int loop = 0; notes->leader == index && loop <= b->nest->ndim; loop++) {
        int64_t stride = stride_along(b, index, loop);
        notes->stride_words[loop] =
            !stride || stride == reference->item ? NO_WORD : add_word(b, stride);
    }
}

static const char *stride_text(name out, const body *b, int index, int loop)
{
    int word = b->references[b->references[index].leader].stride_words[loop];
    if (word == NO_WORD)
        snprintf(out, sizeof(name), "%d", (int)stride_along(b, index, loop));
    else
        snprintf(out, sizeof(name), "(Index)w[%d]", word);
    return out;
}

static void write_address(const body *b, int index)
{
    const reference_notes *notes = &b->references[index];
    if (!b->references[notes->leader].is_indexed) {
        b->references[notes->leader].is_indexed = true;
        clr_text_printf(b->text, "    const Index i%d = 0", notes->leader);
        for (int loop = 0; loop <= b->nest->ndim; loop++)
            if (stride_along(b, index, loop))
                clr_text_printf(b->text, " + at[%d] * %s", loop,
                                stride_text((name){0}, b, index, loop));
        clr_text_add(b->text, ";\n");
    }
    if (b->stage->references[index].head < 0)
        clr_text_printf(b->text, "    const long p%d = w[%d] + i%d;\n", index, notes->word,
                        notes->leader);
    else
        clr_text_printf(b->text, "    global uchar *const p%d = memory[%d] + w[%d] + i%d;\n", index,
                        notes->block, notes->word, notes->leader);
}

static void write_lane_offset(const body *b, int index)
{
    if (lane_stride(b, index))
        clr_text_printf(b->text, " + l * LANE_STEP * %s",
                        stride_text((name){0}, b, index, b->nest->lane_loop));
}

/* `beyond` names a gather's offset, and is otherwise NULL. */
static void write_element(const body *b, int index, const char *type, const char *beyond)
{
    bool is_dense = lane_stride(b, index) == b->stage->references[index].item;
    clr_text_printf(b->text, "((global %s *)(p%d%s%s", type, index, beyond ? " + " : "",
                    beyond ? beyond : "");
    if (!is_dense) write_lane_offset(b, index);
    clr_text_add(b->text, is_dense ? "))[l * LANE_STEP]" : "))[0]");
}

static bool cuts_lanes(const body *b, int bounds)
{
    return b->has_lanes && clr_nest_is_cut(b->nest, bounds, b->nest->lane_loop);
}

static void write_inside(const body *b, int bounds)
{
    const clr_nest *nest = b->nest;
    bool is_new = b->bounds_words[bounds] == NO_WORD;
    if (is_new) b->bounds_words[bounds] = next_word(b);
    clr_text_add(b->text, "(1");
    for (int loop = 0, word = b->bounds_words[bounds]; loop < nest->ndim; loop++) {
        if (!clr_nest_is_cut(nest, bounds, loop)) continue;
        const clr_bounds *box = &b->stage->bounds[bounds];
        if (is_new) add_word(b, box->low[nest->axes[loop]]);
        if (is_new) add_word(b, box->high[nest->axes[loop]] - box->low[nest->axes[loop]]);
        clr_text_printf(b->text, " & WITHIN(at[%d]%s, %d)", loop,
                        b->has_lanes && loop == nest->lane_loop ? " + l * LANE_STEP" : "", word);
        word += 2;
    }
    clr_text_add(b->text, ")");
}

/* ---- Values ---- */

static const char *type_of(name out, const clr_instruction *instruction)
{
    if (instruction->dtype) return clr_compute_type(instruction->dtype);
    snprintf(out, sizeof(name), "Total_r%d", instruction->op);
    return out;
}

static const char *value_name(name out, const body *b, int index)
{
    const value_notes *notes = &b->values[index];
    bool is_at_hand = notes->is_uniform || notes->loop == b->open_loop;
    snprintf(out, sizeof(name), is_at_hand ? "v%d" : "a%d[l]", index);
    return out;
}

/* The dtype that an operation works in; the last operand of a where is not its condition. */
static claret_dtype working_dtype(const body *b, const clr_instruction *instruction)
{
    if (instruction->kind != CLR_DO_APPLY) return instruction->dtype;
    return b->stage->instructions[instruction->args[instruction->arity - 1]].dtype;
}

static const char *code_of(const body *b, const clr_instruction *instruction)
{
    claret_dtype from = instruction->arity ? b->stage->instructions[instruction->args[0]].dtype : 0;
    switch (instruction->kind) {
    case CLR_DO_NUMBER: return clr_number_code(instruction->dtype);
    case CLR_DO_DECODE: return clr_decode_code(instruction->dtype);
    case CLR_DO_ENCODE: return clr_encode_code(from);
    case CLR_DO_CAST: return clr_cast_code(from, instruction->dtype);
    case CLR_DO_APPLY:
        return clr_operator_code(clr_operator_at(instruction->op), working_dtype(b, instruction));
    default: return "($T)(0)";
    }
}

static bool is_vector(const body *b, int reference)
{
    return clr_nest_is_vector(b->nest, &b->stage->references[reference], b->width);
}

static bool is_uniform(const body *b, const clr_instruction *instruction)
{
    int first = instruction->args[0], reference = clr_reference_of(instruction);
    if (reference >= 0 &&
        (lane_stride(b, reference) || cuts_lanes(b, b->stage->references[reference].bounds)))
        return false;
    if (instruction->kind == CLR_DO_INSIDE) return !cuts_lanes(b, first);
    if (instruction->kind == CLR_DO_TOTAL) return !b->nest->down_columns;
    for (int i = 0; i < instruction->arity; i++)
        if (!b->values[instruction->args[i]].is_uniform) return false;
    return !clr_code_is_wide(code_of(b, instruction));
}

static void write_guard(const body *b, int index, bool uniform)
{
    clr_text_add(b->text, uniform ? "true" : "EXISTS(l)");
    if (b->stage->references[index].bounds < 0) return;
    clr_text_add(b->text, " & ");
    write_inside(b, b->stage->references[index].bounds);
}

static void write_load(const body *b, const clr_instruction *instruction, bool uniform)
{
    name type;
    int index = clr_reference_of(instruction);
    const reference_notes *notes = &b->references[index];
    if (notes->column >= 0) {
        clr_text_printf(b->text, "c%d[l + %d]", notes->column, notes->shift + FARTHEST_SHIFT);
        return;
    }
    write_guard(b, index, uniform);
    clr_text_add(b->text, " ? ");
    write_element(b, index, type_of(type, instruction),
                  instruction->arity ? value_name((name){0}, b, instruction->args[0]) : NULL);
    if (instruction->dtype)
        clr_text_printf(b->text, " : (%s)(0)", type_of(type, instruction));
    else
        clr_text_printf(b->text, " : neutral_r%d()", instruction->op);
}

static void write_total(const body *b, const clr_instruction *instruction)
{
    int index = instruction->args[0];
    const clr_total *total = &b->stage->totals[index];
    const char *lane = b->nest->down_columns ? "l" : "0";
    if (total->is_partial)
        clr_text_printf(b->text, "sum->of%d[%s]", index, lane);
    else
        clr_text_printf(b->text, "finish_r%d(sum->of%d[%s], w[%d])", instruction->op, index, lane,
                        number_word(b, &b->divisor_words[index], total->divisor, CLARET_F64));
}

static void write_operation(const body *b, int index, const char *result)
{
    const clr_instruction *instruction = &b->stage->instructions[index];
    const char *code = code_of(b, instruction);
    name operands[CLR_MOST_ARITY];
    for (int i = 0; i < CLR_MOST_ARITY; i++) {
        if (result)
            snprintf(operands[i], sizeof *operands, "x%d", i);
        else if (i < instruction->arity)
            value_name(operands[i], b, instruction->args[i]);
        else if (instruction->kind == CLR_DO_NUMBER)
            snprintf(operands[i], sizeof *operands, "(ulong)w[%d]",
                     i + number_word(b, &b->values[index].word, instruction->args[0],
                                     instruction->dtype));
    }
    claret_dtype dtype = working_dtype(b, instruction);
    if (clr_code_needs_helpers(code)) b->writer->support->helpers |= 1U << dtype;
    clr_write_code(b->text, code, dtype, (const char *[]){operands[0], operands[1], operands[2]},
                   result);
}

/* float16 is computed as float, and rounded after every step. */
static bool needs_rounding(const body *b, const clr_instruction *instruction)
{
    if (instruction->dtype == CLARET_F16) b->writer->support->helpers |= 1U << CLARET_F16;
    return instruction->dtype == CLARET_F16 && instruction->kind >= CLR_DO_CAST;
}

static void write_value(const body *b, int index)
{
    const clr_instruction *instruction = &b->stage->instructions[index];
    bool uniform = b->values[index].is_uniform;
    clr_text_printf(b->text, "%s    const %s v%d = %s(", uniform ? "" : "    ",
                    type_of((name){0}, instruction), index,
                    needs_rounding(b, instruction) ? "clr_half_round" : "");
    if (instruction->kind == CLR_DO_LOAD || instruction->kind == CLR_DO_GATHER) {
        write_load(b, instruction, uniform);
    } else if (instruction->kind == CLR_DO_POSITION) {
        clr_text_printf(b->text, "p%d", instruction->args[0]);
        write_lane_offset(b, instruction->args[0]);
    } else if (instruction->kind == CLR_DO_INSIDE) {
        write_inside(b, instruction->args[0]);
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

static void enter_loop(body *b, int loop)
{
    if (b->open_loop == loop) return;
    if (b->open_loop != NO_LOOP) clr_text_add(b->text, "    }\n");
    if (loop != NO_LOOP) clr_text_add(b->text, "    EACH(l) {\n");
    b->open_loop = loop;
}

static const char *chunk_type(const body *b, int reference)
{
    return clr_unit_type(CLR_MIN(b->stage->references[reference].item * b->width, CLR_WIDEST_UNIT));
}

/* A vector's load, or a built-in function that takes several lanes at once. */
static void write_own_loop(body *b, int index)
{
    const clr_instruction *instruction = &b->stage->instructions[index];
    enter_loop(b, NO_LOOP);
    if (instruction->kind == CLR_DO_LOAD) {
        clr_text_printf(b->text, "    LOAD_VECTOR(a%d, %s, %s, p%d)\n", index,
                        clr_compute_type(instruction->dtype), chunk_type(b, instruction->args[0]),
                        instruction->args[0]);
        return;
    }
    clr_text_add(b->text, "    EACH_CALL(first) {\n");
    for (int i = 0; i < instruction->arity; i++)
        clr_text_printf(b->text, "        TAKE(%s, x%d, %s)\n",
                        clr_compute_type(working_dtype(b, instruction)), i,
                        value_name((name){0}, b, instruction->args[i]));
    clr_text_printf(b->text, "        %s *y = a%d + first;\n        ",
                    clr_compute_type(instruction->dtype), index);
    write_operation(b, index, "y");
    clr_text_add(b->text, ";\n");
    if (needs_rounding(b, instruction))
        clr_text_add(b->text, "        EACH_LANE(k) y[k] = clr_half_round(y[k]);\n");
    clr_text_add(b->text, "    }\n");
}

static void use_in_loop(const body *b, int index, int loop)
{
    value_notes *notes = &b->values[index];
    notes->is_kept |= !notes->is_uniform && (notes->loop != loop || loop == OWN_LOOP);
}

/* A GPU starts all its loads before it uses any, in loop 0, and stores in a loop of its own. */
static void assign_loops(body *b)
{
    int loop = 1;
    for (size_t i = 0; i < b->stage->instruction_count; i++) {
        const clr_instruction *instruction = &b->stage->instructions[i];
        if (!b->is_needed[i]) continue;
        value_notes *notes = &b->values[i];
        bool is_load = instruction->kind == CLR_DO_LOAD;
        notes->is_uniform = is_uniform(b, instruction);
        notes->is_kept = is_load ? is_vector(b, instruction->args[0]) && !notes->is_uniform
                                 : clr_code_is_wide(code_of(b, instruction));
        notes->loop = notes->is_kept ? OWN_LOOP : is_load && b->is_gpu ? 0 : loop;
        loop += notes->is_kept && !is_load;
        for (int k = 0; k < instruction->arity; k++)
            use_in_loop(b, instruction->args[k], notes->loop);
    }
    b->last_loop = loop + b->is_gpu;
}

static bool stores_here(const body *b, const clr_reference *reference)
{
    /* A store in an earlier phase could change what a later one loads again. */
    return reference->is_used && clr_is_store(reference) &&
           b->phase == (reference->is_per_row ? CONCLUSION : b->phases - 1);
}

static bool adds_here(const body *b, const clr_total *total)
{
    return total->is_used && total->phase == b->phase;
}

static void for_each_sink(body *b, void (*visit)(body *b, int instruction))
{
    for (size_t i = 0; i < b->stage->reference_count; i++)
        if (stores_here(b, &b->stage->references[i])) visit(b, b->stage->references[i].value);
    for (size_t i = 0; i < b->stage->total_count; i++) {
        const clr_total *total = &b->stage->totals[i];
        if (!adds_here(b, total)) continue;
        visit(b, total->value);
        if (total->position >= 0) visit(b, total->position);
    }
}

static void mark_needed(body *b, int instruction)
{
    b->is_needed[instruction] = true;
}

static void use_in_last_loop(body *b, int instruction)
{
    use_in_loop(b, instruction, b->last_loop);
}

static void write_accumulation(body *b, size_t index)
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
    clr_text_printf(b->text, "(%s", value_name((name){0}, b, total->value));
    if (form == CLR_TOTAL_PLACED)
        clr_text_printf(b->text, ", %s", value_name((name){0}, b, total->position));
    clr_text_add(b->text, "));\n");
}

static void write_store(body *b, int index)
{
    int value = b->stage->references[index].value;
    name type;
    const char *stored = type_of(type, &b->stage->instructions[value]);
    if (is_vector(b, index)) {
        enter_loop(b, NO_LOOP);
        clr_text_printf(b->text, "    STORE_VECTOR(%s, %s, %s, p%d)\n",
                        value_name((name){0}, b, value), stored, chunk_type(b, index), index);
        return;
    }
    enter_loop(b, b->last_loop);
    clr_text_add(b->text, "        if (EXISTS(l)) ");
    write_element(b, index, stored, NULL);
    clr_text_printf(b->text, " = %s;\n", value_name((name){0}, b, value));
}

/* ---- Columns: on a GPU, views that are shifted along the lanes share their loads ---- */

static bool suits_a_column(const body *b, int index)
{
    const clr_reference *load = &b->stage->references[index];
    return b->is_gpu && b->references[index].is_used && !clr_is_store(load) && load->head >= 0 &&
           load->dtype && !load->is_gathered && lane_stride(b, index) && !is_vector(b, index);
}

static void find_column(const body *b, int index)
{
    const clr_reference *own = &b->stage->references[index];
    reference_notes *notes = &b->references[index];
    notes->column = -1;
    for (int first = 0; first < index && suits_a_column(b, index); first++) {
        const clr_reference *other = &b->stage->references[first];
        reference_notes *leading = &b->references[first];
        int64_t apart = own->address.offset - other->address.offset;
        int64_t lane = lane_stride(b, index) * b->nest->lane_step;
        if (!suits_a_column(b, first) || (leading->column >= 0 && leading->column != first) ||
            other->head != own->head || other->dtype != own->dtype ||
            leading->leader != notes->leader || apart % lane ||
            llabs(apart / lane) > CLR_MIN(FARTHEST_SHIFT, b->width - 1))
            continue;
        notes->column = leading->column = first;
        notes->shift = (int)(apart / lane);
        leading->shift = 0;
        return;
    }
}

/* An element is loaded if any of the views wants it. */
static void write_column(const body *b, int first)
{
    const char *type = clr_compute_type(b->stage->references[first].dtype);
    clr_text_printf(b->text, "    %s c%d[width + %d];\n", type, first, 2 * FARTHEST_SHIFT);
    clr_text_printf(b->text, "    UNROLLED (int l = -%d; l < width + %d; l++) {\n", FARTHEST_SHIFT,
                    FARTHEST_SHIFT);
    clr_text_add(b->text, "        const int own = l;\n        bool is_wanted = false;\n");
    for (int i = first; i < (int)b->stage->reference_count; i++) {
        if (b->references[i].column != first) continue;
        clr_text_printf(b->text, "        WANT(%d, ", b->references[i].shift);
        write_guard(b, i, false);
        clr_text_add(b->text, ")\n");
    }
    clr_text_printf(b->text, "        c%d[l + %d] = is_wanted ? ", first, FARTHEST_SHIFT);
    write_element(b, first, type, NULL);
    clr_text_printf(b->text, " : (%s)(0);\n    }\n", type);
}

/* ---- Functions ---- */

static void write_declarations(body *b)
{
    const clr_stage *stage = b->stage;
    for (size_t i = 0; i < stage->reference_count; i++) {
        b->references[i].is_used = stores_here(b, &stage->references[i]);
        b->references[i].is_indexed = false;
    }
    for (size_t i = 0; i < stage->instruction_count; i++)
        if (b->is_needed[i] && clr_reference_of(&stage->instructions[i]) >= 0)
            b->references[clr_reference_of(&stage->instructions[i])].is_used = true;
    for (int i = 0; i < (int)stage->reference_count; i++)
        if (b->references[i].is_used) write_address(b, i);
    for (int i = 0; i < (int)stage->reference_count; i++)
        find_column(b, i);
    for (int i = 0; i < (int)stage->reference_count; i++)
        if (b->references[i].column == i) write_column(b, i);
    for (int i = 0; i < (int)stage->instruction_count; i++) {
        if (b->is_needed[i] && b->values[i].is_uniform) write_value(b, i);
        if (b->is_needed[i] && b->values[i].is_kept)
            clr_text_printf(b->text, "    %s a%d[%d];\n",
                            type_of((name){0}, &stage->instructions[i]), i, b->width);
    }
}

static void write_lane_values(body *b, bool only_loads)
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

static void write_function(body *b, int phase)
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

    if (phase == CONCLUSION)
        clr_text_add(b->text, "INLINE void OWN(conclude)");
    else
        clr_text_printf(b->text, "INLINE void OWN(phase%d)", phase);
    clr_text_printf(b->text,
                    "(Words w, MEMORY, const Index *at, int count, OWN(Totals) *sum, int lane)\n"
                    "{\n    enum { width = %d };\n",
                    b->width);
    write_declarations(b);
    write_lane_values(b, true);
    write_lane_values(b, false);
    for (size_t i = 0; i < stage->total_count; i++)
        if (adds_here(b, &stage->totals[i])) write_accumulation(b, i);
    for (int i = 0; i < (int)stage->reference_count; i++)
        if (stores_here(b, &stage->references[i])) write_store(b, i);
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

static void write_functions(body *b)
{
    const clr_stage *stage = b->stage;
    for (size_t i = 0; i < stage->instruction_count; i++)
        b->values[i].word = NO_WORD;
    b->divisor_words = b->bounds_words + stage->bounds_count;
    for (size_t i = 0; i < stage->bounds_count + stage->total_count; i++)
        b->bounds_words[i] = NO_WORD;
    for (int i = 0; i < (int)stage->reference_count; i++)
        if (stage->references[i].is_used) note_reference(b, i);
    b->phases = clr_count_phases(&(int){0}, stage);
    for (int phase = 0; phase < b->phases; phase++)
        write_function(b, phase);
    if (b->nest->reduces) write_function(b, CONCLUSION);
}

void clr_write_bodies(const clr_stage_writer *writer)
{
    const clr_stage *stage = writer->nest->stage;
    body b = {.writer = writer,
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
