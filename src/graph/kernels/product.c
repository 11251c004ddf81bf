/* Gives fused_product.cl its constants, or describes the stage to OpenBLAS. */
#include "graph/kernels/product.h"

#include "base/alloc.h"
#include "expr/code.h"
#include "graph/plan/order.h"
#include "patterns/map.h"
#include "patterns/skeleton.h"

extern const char clr_fused_product_cl[];

enum { VECTOR_BYTES = 16, CPU_PIECE = 16, MOST_UNROLLED_WEIGHT = 24 };

static claret_dtype term_dtype(const clr_nest *nest)
{
    return nest->stage->totals->reducer.total;
}

static int piece_length(const clr_nest *nest)
{
    if (!nest->planner->tuning.gpu_shape) return CPU_PIECE;
    return VECTOR_BYTES / (int)claret_dtype_size(term_dtype(nest));
}

/* The neighbouring elements of a strip that a work-item takes. */
static int run_length(const clr_nest *nest, int side)
{
    const clr_product_tile *tile = &nest->tile;
    return CLR_MIN(side ? tile->columns / tile->across : tile->rows / tile->down,
                   piece_length(nest));
}

void clr_divide_product(clr_nest *nest)
{
    const clr_planner *p = nest->planner;
    const int64_t *last = nest->extents + nest->ndim - 3, span = nest->stage->totals->span;
    clr_product_shape shape = {1, last[0], last[1], last[2]};
    for (int loop = 0; loop < nest->ndim - 3; loop++)
        shape.batches *= nest->extents[loop];
    clr_product_tile tile = nest->tile =
        clr_choose_product_tile(shape, term_dtype(nest), p->device, &p->tuning);
    const int64_t plan[] = {clr_divide_up(shape.rows, tile.rows),
                            clr_divide_up(shape.columns, tile.columns), span,
                            clr_divide_up(shape.depth, span)};
    memcpy(nest->plan, plan, sizeof plan);
    nest->plan_count = CLR_COUNT(plan);
    nest->groups = shape.batches * plan[0] * plan[1] * plan[3];
    nest->group = tile.down * tile.across;
    /* These describe the conclusion, whose lanes are neighbouring results. */
    nest->down_columns = true;
    nest->lane_loop = nest->ndim - 2;
    nest->packed_loop = -1;
    nest->width = !p->tuning.gpu_shape     ? tile.columns
                  : tile.uses_matrix_units ? CLR_GPU_ACCUMULATORS
                                           : run_length(nest, CLR_RIGHT);
}

/* The first load that moves along both of the operand's axes decides. */
static bool lies_along_lines(const clr_nest *nest, int side)
{
    const clr_stage *stage = nest->stage;
    for (const clr_reference *load = stage->references;
         load < stage->references + stage->reference_count; load++) {
        int64_t line = llabs(clr_nest_stride(nest, load, nest->ndim - 3 + side));
        int64_t element = llabs(clr_nest_stride(nest, load, nest->ndim - 1));
        if (load->is_used && load->head >= 0 && line && element) return element < line;
    }
    return side == CLR_LEFT;
}

/* Whether the operand's pieces go across its lines, and the last of them is cut short. */
static bool is_ragged(const clr_nest *nest, int side)
{
    return nest->planner->tuning.gpu_shape && !lies_along_lines(nest, side) &&
           nest->extents[nest->ndim - 3 + side] % piece_length(nest);
}

clr_nest clr_operand_nest(const clr_nest *nest, int side)
{
    clr_nest own = *nest;
    own.lane_loop = lies_along_lines(nest, side) ? nest->ndim - 1 : nest->ndim - 3 + side;
    own.width = is_ragged(nest, side) ? 1 : piece_length(nest);
    return own;
}

void clr_write_product(clr_text *text, const clr_nest *nest)
{
    const clr_product_tile *tile = &nest->tile;
    claret_dtype dtype = term_dtype(nest);
    int64_t item = (int64_t)claret_dtype_size(dtype);
    const clr_constant constants[] = {
        {"TILE_ROWS", tile->rows},
        {"TILE_COLUMNS", tile->columns},
        {"DEPTH", tile->depth},
        {"ITEMS_DOWN", tile->down},
        {"ITEMS_ACROSS", tile->across},
        {"MATRIX_UNITS", tile->uses_matrix_units},
        {"PIECE", piece_length(nest)},
        {"LEFT_RUN", run_length(nest, CLR_LEFT)},
        {"RIGHT_RUN", run_length(nest, CLR_RIGHT)},
        {"LEFT_ALONG_LINE", lies_along_lines(nest, CLR_LEFT)},
        {"RIGHT_ALONG_LINE", lies_along_lines(nest, CLR_RIGHT)},
        {"RAGGED_SIDES", is_ragged(nest, CLR_LEFT) | is_ragged(nest, CLR_RIGHT) << 1},
        {"IS_INEXACT", clr_is_inexact(dtype)},
        {"IS_COMPLEX", clr_is_complex(dtype)},
        {"HAS_LONG_CONCLUSION", nest->stage->weight > MOST_UNROLLED_WEIGHT},
    };
    clr_define_constants(text, constants, CLR_COUNT(constants));
    clr_text_printf(text, "#define Term %s\n#define LeftRun %s\n#define RightRun %s\n",
                    clr_compute_type(dtype),
                    clr_unit_type(CLR_MIN(run_length(nest, CLR_LEFT) * item, VECTOR_BYTES)),
                    clr_unit_type(CLR_MIN(run_length(nest, CLR_RIGHT) * item, VECTOR_BYTES)));
    clr_text_add(text, clr_fused_product_cl);
    clr_undefine_constants(text, constants, CLR_COUNT(constants));
    clr_text_add(text, "#undef Term\n#undef LeftRun\n#undef RightRun\n");
}

bool clr_describe_for_blas(clr_blas_product *out, clr_parameter_lists *lists, const clr_nest *nest)
{
    const clr_stage *stage = nest->stage;
    if (clr_product_of(stage) < CLR_BLAS_PRODUCT) return false;
    const clr_instruction *left = &stage->instructions[stage->totals->value];
    const clr_instruction *right = &stage->instructions[stage->totals->position];
    /* An operand that was never written has no memory. */
    if (left->kind != CLR_DO_LOAD || right->kind != CLR_DO_LOAD) return false;
    int rows = stage->domain.ndim - 3;
    const int64_t *extents = stage->domain.extents;
    *out = (clr_blas_product){term_dtype(nest),  clr_product_of(stage) == CLR_BLAS_GRAM,
                              extents[rows],     extents[rows + 1],
                              extents[rows + 2], .batch_axes = rows};
    memcpy(out->batch_extents, extents, rows * sizeof *extents);
    const size_t places[] = {left->args[0], right->args[0], stage->reference_count - 1};
    for (int which = 0; which < CLR_BLAS_OPERANDS; which++) {
        const clr_reference *reference = &stage->references[places[which]];
        const int64_t *strides = reference->address.strides;
        clr_blas_operand *operand = &out->operands[which];
        operand->line_stride = strides[rows + (which == CLR_RIGHT)];
        operand->element_stride = strides[rows + (which == CLR_PRODUCT ? 1 : 2)];
        memcpy(operand->batch_strides, strides, rows * sizeof *strides);
        clr_add_offset_word(lists, nest->planner, reference);
        clr_add_block_use(lists, clr_block_of(nest->planner, reference), which == CLR_PRODUCT);
    }
    return true;
}
