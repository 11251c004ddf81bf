/* Puts a fused kernel's text together, from its stages' constants and bodies and the .cl files. */
#include "graph/kernels/source.h"

#include "base/alloc.h"
#include "expr/code.h"
#include "expr/table.h"
#include "expr/variates/variate.h"
#include "graph/kernels/interior.h"
#include "graph/kernels/meeting.h"
#include "graph/kernels/product.h"
#include "graph/kernels/turns.h"
#include "graph/plan/order.h"
#include "patterns/skeleton.h"

extern const char clr_prelude_cl[], clr_fused_common_cl[], clr_fused_loops_cl[], clr_fused_map_cl[],
    clr_fused_reduce_cl[], clr_fused_band_cl[], clr_fused_lines_cl[], clr_fused_meeting_cl[];

#define APPEND(lists, name, item)                                                                  \
    do {                                                                                           \
        (lists)->failed = (lists)->failed || clr_reserve(&(lists)->name##s, &(lists)->name##_room, \
                                                         (lists)->name##_count + 1, sizeof(item)); \
        if (!(lists)->failed) (lists)->name##s[(lists)->name##_count++] = (item);                  \
    } while (0)

void clr_add_word(clr_parameter_lists *lists, int64_t word)
{
    APPEND(lists, word, word);
}

void clr_add_number_word(clr_parameter_lists *lists, int number)
{
    clr_number_use use = {(uint32_t)lists->word_count, (uint32_t)number};
    APPEND(lists, number, use);
    clr_add_word(lists, 0);
}

void clr_add_offset_word(clr_parameter_lists *lists, const clr_planner *planner,
                         const clr_reference *reference)
{
    if (clr_is_in_a_window(planner, reference)) {
        clr_offset_use use = {(uint32_t)lists->word_count, clr_block_of(planner, reference)};
        APPEND(lists, offset, use);
    }
    clr_add_word(lists, reference->address.offset);
}

void clr_add_block_use(clr_parameter_lists *lists, int block, bool write)
{
    clr_block_use use = {block, write};
    APPEND(lists, block, use);
}

void clr_parameter_lists_free(clr_parameter_lists *lists)
{
    free(lists->words);
    free(lists->numbers);
    free(lists->offsets);
    free(lists->blocks);
}

/* See fused_loops.cl. */
static int64_t reciprocal_of(int64_t divisor)
{
    if (divisor > INT32_MAX) return 0;
    int shift = divisor == 1 ? 0 : 64 - __builtin_clzll((uint64_t)divisor - 1);
    return (int64_t)shift << 32 | ((INT64_C(1) << (31 + shift)) / divisor + 1);
}

static void add_loop_words(clr_parameter_lists *lists, const clr_nest *nest)
{
    for (int loop = 0; loop < nest->ndim; loop++) {
        clr_add_word(lists, nest->extents[loop]);
        clr_add_word(lists, clr_nest_pieces(nest, loop));
        clr_add_word(lists, reciprocal_of(clr_nest_pieces(nest, loop)));
    }
    for (int field = 0; field < nest->plan_count; field++)
        clr_add_word(lists, nest->plan[field]);
}

static void need_reducer(const clr_stage_writer *w, clr_reducer_kind reducer)
{
    clr_support *support = w->support;
    for (size_t i = 0; i < support->reducer_count; i++)
        if (clr_reducer_code(support->reducers[i]) == clr_reducer_code(reducer)) return;
    w->lists->failed = w->lists->failed || clr_reserve(&support->reducers, &support->reducer_room,
                                                       support->reducer_count + 1, sizeof reducer);
    if (!w->lists->failed) support->reducers[support->reducer_count++] = reducer;
}

/* A spare element in each row puts the elements of one turn in different banks. */
static void write_tiles(clr_text *text, const clr_stage *stage)
{
    clr_text_add(text, "typedef struct {\n");
    for (size_t i = 0; i < stage->reference_count; i++)
        if (stage->references[i].is_in_a_tile)
            clr_text_printf(text, "    %s of%zu[GROUP][TILE_TURNS + 1];\n",
                            clr_compute_type(stage->references[i].dtype), i);
    clr_text_add(text, "} OWN(Tiles);\n");
}

static void write_totals(const clr_stage_writer *w)
{
    const clr_stage *stage = w->nest->stage;
    if (stage->tile_turns) write_tiles(w->text, stage);
    clr_text_add(w->text, "#define TOTALS(X)");
    for (size_t i = 0; i < stage->total_count; i++) {
        const clr_total *total = &stage->totals[i];
        if (!total->is_used) continue;
        need_reducer(w, total->reducer);
        clr_text_printf(w->text, " X(%zu, %d, r%d)", i, total->phase,
                        clr_reducer_code(total->reducer));
    }
    clr_text_add(w->text, "\ntypedef struct {\n    TOTALS(DECLARE_TOTALS) char unused;\n");
    for (size_t i = 0; i < stage->reference_count; i++)
        if (stage->references[i].carrier)
            clr_text_printf(w->text, "    %s carried%zu[WIDTH];\n",
                            clr_compute_type(stage->references[i].dtype), i);
    if (stage->tile_turns) clr_text_add(w->text, "    local OWN(Tiles) *tiles;\n    int column;\n");
    clr_text_add(w->text, "} OWN(Totals);\n");
}

/* Those that fill a CPU's widest vector, for the widest dtype in the stage. */
static int count_vector_lanes(const clr_nest *nest)
{
    enum { OF_DOUBLES = 8, OF_FLOATS = 16 };
    for (size_t i = 0; i < nest->stage->instruction_count; i++) {
        claret_dtype dtype = nest->stage->instructions[i].dtype;
        if (!dtype || claret_dtype_size(dtype) > sizeof(float)) return OF_DOUBLES;
    }
    return nest->extents[nest->lane_loop] < 2L * OF_FLOATS || nest->width < OF_FLOATS ? OF_DOUBLES
                                                                                      : OF_FLOATS;
}

static void write_stage(const clr_stage_writer *w, size_t place)
{
    const clr_nest *nest = w->nest;
    bool is_gpu = nest->planner->tuning.gpu_shape;
    int total_phases, phases = clr_count_phases(&total_phases, nest->stage);
    clr_span interior[CLR_MOST_NESTED];
    bool has_interior = clr_find_interior(interior, nest);
    const clr_constant constants[] = {
        {"STAGE", (int64_t)place},
        {"NDIM", nest->ndim},
        {"KEPT", nest->kept},
        {"WIDTH", nest->width},
        {"LANE_LOOP", nest->lane_loop},
        {"LANE_STEP", nest->lane_step},
        {"PACKED_LOOP", nest->packed_loop},
        {"BATCH", nest->batch},
        {"WIDE_INDEX", nest->is_wide},
        {"IN_SEQUENCE", is_gpu && nest->use == CLR_IN_SEQUENCE},
        {"DOWN_COLUMNS", nest->down_columns},
        {"ACCUMULATORS", is_gpu ? CLR_GPU_ACCUMULATORS : nest->width},
        {"VECTOR_LANES", count_vector_lanes(nest)},
        {"INTERIOR_WORD", has_interior ? 3 * nest->ndim + nest->plan_count : 0},
        {"TILE_TURNS", nest->stage->tile_turns},
        {"PHASES", phases},
        {"TOTAL_PHASES", total_phases},
    };
    clr_define_constants(w->text, constants, CLR_COUNT(constants));
    clr_text_add(w->text, nest->is_wide ? "#define Index long\n#define Count ulong\n"
                                        : "#define Index int\n#define Count uint\n");
    write_totals(w);
    add_loop_words(w->lists, nest);
    for (int loop = 0; has_interior && loop < nest->ndim; loop++) {
        clr_add_word(w->lists, interior[loop].low);
        clr_add_word(w->lists, interior[loop].high - interior[loop].low);
    }
    clr_write_bodies(w);
    clr_text_add(w->text, clr_fused_loops_cl);
    if (nest->stage->tile_turns) clr_text_add(w->text, clr_fused_lines_cl);
    if (clr_is_product_nest(nest))
        clr_write_product(w->text, nest);
    else
        clr_text_add(w->text, nest->use == CLR_IN_A_BAND ? clr_fused_band_cl
                              : nest->reduces            ? clr_fused_reduce_cl
                                                         : clr_fused_map_cl);
    clr_undefine_constants(w->text, constants, CLR_COUNT(constants));
    clr_text_add(w->text, "#undef Index\n#undef Count\n#undef TOTALS\n");
}

static bool has_shared_totals(const clr_nest *nest)
{
    return nest->reduces && nest->planner->tuning.gpu_shape;
}

/* Each stage has the local memory to itself. */
static void declare_shared(clr_text *text, const clr_nest *nests, size_t count)
{
    bool any = false;
    for (size_t place = 0; place < count; place++) {
        if (!has_shared_totals(&nests[place])) continue;
        clr_text_printf(text, "%s        JOIN(KERNEL_NAME, %zu, Shared) of%zu;\n",
                        any ? "" : "    local union {\n", place, place);
        any = true;
    }
    if (any) clr_text_add(text, "    } shared;\n");
}

static void write_call(clr_text *text, const clr_nest *nest, size_t place, size_t word,
                       size_t block, const char *group)
{
    clr_text_printf(text, "    JOIN(KERNEL_NAME, %zu, run)(words + %zu, memory + %zu, %s", place,
                    word, block, group);
    if (has_shared_totals(nest)) clr_text_printf(text, ", &shared.of%zu", place);
    if (nest->use == CLR_IN_A_BAND)
        clr_text_add(text, ", turn");
    else if (!nest->reduces)
        clr_text_add(text, nest->use == CLR_IN_A_WALK ? ", &carried, ENDS_OF_WALK" : ", 0, 0");
    clr_text_add(text, ");\n");
}

/* Adds the stages' functions to `stages`, and their calls to `calls`. */
static void write_stages(clr_text *stages, clr_text *calls, clr_parameter_lists *lists,
                         clr_support *support, const clr_nest *nests, size_t count)
{
    const size_t first_word = lists->word_count, first_block = lists->block_count;
    const bool meets = clr_is_a_meeting(nests, count);
    support->meets |= meets;
    for (const clr_nest *nest = nests, *since_meeting = nests; nest < nests + count; nest++) {
        size_t place = (size_t)(nest - nests);
        clr_stage_writer w = {nest, stages, lists, support, lists->word_count, lists->block_count};
        write_stage(&w, place);
        if (meets && clr_must_meet(since_meeting, nest)) {
            clr_text_add(calls, "    meet(&meeting, counters);\n");
            since_meeting = nest;
        } else if (place && nest->group > 1) {
            clr_text_add(calls, "    END_STAGE;\n");
        }
        if (meets && nest->groups > 1) {
            clr_text_printf(calls, "    EACH_GROUP(words[%zu]) {\n",
                            lists->word_count - first_word);
            clr_add_word(lists, nest->groups);
        } else if (meets) {
            clr_text_add(calls, "    ONLY_GROUP {\n");
        }
        write_call(calls, nest, place, w.first_word - first_word, w.first_block - first_block,
                   meets ? "group" : "get_group_id(0)");
        /* The next group of totals has the same local memory. */
        if (meets) clr_text_add(calls, nest->reduces ? "    END_STAGE;\n    }\n" : "    }\n");
    }
}

static bool needs_words_in_memory(const claret_device *device, size_t words, size_t blocks)
{
    return (words + blocks) * sizeof(int64_t) > device->capabilities.max_parameter_bytes;
}

bool clr_write_entry(clr_text *text, const claret_device *device, size_t words, size_t blocks,
                     bool meets)
{
    bool in_memory = needs_words_in_memory(device, words, blocks + meets);
    clr_text_printf(
        text, "typedef struct {\n    long words[%zu];\n} JOIN(KERNEL_NAME, all, List);\n", words);
    clr_text_printf(
        text, "kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void KERNEL_NAME(%s",
        in_memory ? "global const long *given" : "const JOIN(KERNEL_NAME, all, List) list");
    for (size_t i = 0; i < blocks; i++)
        clr_text_printf(text, ", global uchar *block%zu", i);
    if (meets) clr_text_add(text, ", global uchar *counter_block");
    clr_text_printf(text, ")\n{\n%s", in_memory ? "" : "    const long *given = list.words;\n");
    return in_memory;
}

/* The turns are taken a tile's worth at a time. The words describe the turn that ran last, or at
 * the start the first. */
static void write_tiled_walk(clr_text *text, int tile_turns, const char *memory, const char *turn)
{
    clr_text_printf(
        text,
        "    local JOIN(KERNEL_NAME, 0, Tiles) tiles;\n"
        "    carried.tiles = &tiles;\n%s"
        "    _Pragma(\"nounroll\") for (int first = 0; first < turns; first += %d) {\n"
        "    const int count = min(turns - first, %d);\n"
        "    JOIN(KERNEL_NAME, 0, move_tiles)(words, memory, &tiles, first > 0, count, false);\n"
        "    END_STAGE;\n"
        "    _Pragma(\"nounroll\") for (int turn = first; turn < first + count; turn++) {\n"
        "    carried.column = turn - first;\n%s    }\n"
        "    END_STAGE;\n"
        "    JOIN(KERNEL_NAME, 0, move_tiles)(words, memory, &tiles, 1 - count, count, true);\n"
        "    }\n",
        memory, tile_turns, tile_turns, turn);
}

static bool write_looping_entry(clr_text *text, clr_parameter_lists *lists, const clr_nest *nests,
                                size_t count, const clr_text *calls, clr_loop_plan *loop)
{
    const clr_planner *p = nests->planner;
    clr_text body = {0}, turn = {0}, memory = {0};
    bool meets = clr_is_a_meeting(nests, count);
    declare_shared(&body, nests, count);
    if (loop->form == CLR_WALKED)
        clr_text_add(&body, "    JOIN(KERNEL_NAME, 0, Totals) carried;\n");
    clr_declare_turns(&body, lists, loop);
    if (meets)
        clr_text_add(&body,
                     "    JOIN_MEETING(counter_block)\n    if (rank >= members) turns = 0;\n");
    clr_write_words_of_turn(&turn, lists, loop, p, 0, 0);
    clr_write_turn_memory(&memory, lists, loop, p);
    clr_text_add(&turn, clr_text_string(&memory));
    clr_write_next_blocks(&turn, lists, loop);
    clr_text_add(&turn, clr_text_string(calls));
    if (meets)
        clr_text_add(&turn, "    meet(&meeting, counters);\n");
    else if (loop->form < CLR_WALKED && nests->group > 1)
        clr_text_add(&turn, "    END_STAGE;\n");
    if (nests->stage->tile_turns)
        write_tiled_walk(&body, nests->stage->tile_turns, clr_text_string(&memory),
                         clr_text_string(&turn));
    else
        clr_text_printf(&body, "    EACH_TURN {\n%s    }\n", clr_text_string(&turn));
    if (meets) clr_text_add(&body, "    leave_meeting(counters);\n");
    body.failed |= turn.failed || memory.failed;
    bool in_memory = clr_write_turns_entry(text, lists, loop, p, &body, meets);
    clr_text_free(&body);
    clr_text_free(&turn);
    clr_text_free(&memory);
    return in_memory;
}

bool clr_write_kernel(clr_text *text, clr_parameter_lists *lists, clr_support *support,
                      const clr_nest *nests, size_t count, clr_loop_plan *loop)
{
    size_t first_word = lists->word_count, first_block = lists->block_count;
    clr_text stages = {0}, calls = {0};
    write_stages(&stages, &calls, lists, support, nests, count);
    bool meets = clr_is_a_meeting(nests, count);
    size_t words = lists->word_count - first_word, blocks = lists->block_count - first_block;
    bool in_memory = !loop && needs_words_in_memory(nests->planner->device, words, blocks + meets);
    clr_text_printf(text, "#define GROUP %d\n#define Words %sconst long *\n%s", nests->group,
                    in_memory ? "global " : "", clr_text_string(&stages));
    if (loop) {
        in_memory = write_looping_entry(text, lists, nests, count, &calls, loop);
    } else {
        clr_write_entry(text, nests->planner->device, words, blocks, meets);
        declare_shared(text, nests, count);
        if (meets) clr_text_add(text, "    JOIN_MEETING(counter_block)\n");
        clr_text_add(text, "    Words words = given;\n    global uchar *const memory[] = {");
        for (size_t i = 0; i < blocks; i++)
            clr_text_printf(text, "block%zu, ", i);
        clr_text_printf(text, "};\n%s%s}\n", clr_text_string(&calls),
                        meets ? "    leave_meeting(counters);\n" : "");
    }
    clr_text_add(text, "#undef GROUP\n#undef Words\n#undef KERNEL_NAME\n");
    text->failed |= stages.failed || calls.failed;
    clr_text_free(&stages);
    clr_text_free(&calls);
    return in_memory;
}

void clr_write_support(clr_text *text, const clr_support *support, const clr_tuning *tuning)
{
    clr_text_printf(text, "#define GPU_SHAPE %d\n#define STALE_LOCAL_IDS %d\n#define LANES %d\n",
                    tuning->gpu_shape, tuning->stale_local_ids, tuning->gpu_shape ? 1 : 8);
    clr_text_printf(text, "#define INLINE_PTX %d\n%s", tuning->inline_ptx, clr_prelude_cl);
    for (claret_dtype dtype = CLARET_BOOL; dtype <= CLARET_C128; dtype++)
        if (support->helpers >> dtype & 1) clr_write_helpers(text, dtype);
    for (claret_dtype real = CLARET_F32; real <= CLARET_F64; real++)
        if (support->variates >> real & 1) clr_write_variates(text, real);
    clr_write_special_parts(text, support->special);
    for (size_t i = 0; i < support->reducer_count; i++)
        clr_write_named_reducer(text, support->reducers[i]);
    clr_text_add(text, clr_fused_common_cl);
    if (support->meets) clr_text_add(text, clr_fused_meeting_cl);
    for (int code = 0, written = 0; code < CLR_DRAW_CODES; code++)
        if (support->draws[code]) clr_write_draw(text, code, !written++);
}

void clr_describe_stage(clr_text *name, const clr_nest *nest)
{
    enum { MOST_NAMED = 6 };
    const clr_stage *stage = nest->stage;
    clr_text_add(name, clr_is_product_nest(nest) ? "matmul" : nest->reduces ? "reduce" : "map");
    for (size_t i = 0; i < stage->total_count && !clr_product_of(stage); i++)
        if (stage->totals[i].is_used)
            clr_text_printf(name, " %s", clr_combiner_name(stage->totals[i].reducer.combiner));
    clr_text_add(name, ":");
    size_t named = 0, loads = 0;
    for (size_t i = 0; i < stage->instruction_count && named <= MOST_NAMED; i++) {
        const clr_instruction *instruction = &stage->instructions[i];
        loads += instruction->kind == CLR_DO_LOAD;
        const char *word = instruction->kind == CLR_DO_CAST     ? "cast"
                           : instruction->kind == CLR_DO_GATHER ? "gather"
                           : instruction->kind == CLR_DO_DRAW   ? clr_draw_name(instruction->op)
                           : instruction->kind == CLR_DO_APPLY
                               ? clr_operator_at(instruction->op)->name
                               : NULL;
        if (!word) continue;
        clr_text_printf(name, " %s", named++ < MOST_NAMED ? word : "...");
    }
    if (!named && (!nest->reduces || (stage->total_count && stage->totals->takes_totals))) {
        clr_text_add(name, loads ? " copy" : " fill");
        return;
    }
    const clr_version *last =
        &nest->planner->versions[stage->references[stage->reference_count - 1].version];
    bool is_total = last->operation.kind == CLR_NODE_REDUCE;
    clr_text_printf(name, " (%s)",
                    claret_dtype_name(is_total ? last->total.reducer.total : last->dtype));
}
