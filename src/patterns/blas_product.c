/* Calls OpenBLAS from a native kernel, which the driver gives the addresses of the buffers. */
#include "patterns/blas_product.h"

#include "array/dtype.h"
#include "base/alloc.h"
#include "patterns/blas_library.h"
#include "runtime/submit.h"

#include <limits.h>

enum { AS_IT_IS = 111, TRANSPOSED = 112, UPPER = 121 };

bool clr_blas_multiplies(const claret_device *device, const clr_tuning *tuning, claret_dtype dtype)
{
    return device->capabilities.native_kernels && !tuning->gpu_shape && clr_is_inexact(dtype) &&
           clr_find_blas(dtype, "gemm");
}

static bool runs_along(int64_t length, int64_t fast, int64_t slow, int64_t item)
{
    return fast == item && slow % item == 0 && slow / item >= length && slow / item <= INT_MAX;
}

bool clr_blas_reads(int64_t lines, int64_t depth, int64_t line_stride, int64_t element_stride,
                    int64_t item)
{
    return CLR_MAX(lines, depth) <= INT_MAX &&
           (runs_along(depth, element_stride, line_stride, item) ||
            runs_along(lines, line_stride, element_stride, item));
}

typedef struct native_call {
    char *addresses[CLR_BLAS_OPERANDS];
    int64_t offsets[CLR_BLAS_OPERANDS];
    clr_blas_function *routine;
    clr_blas_product product;
} native_call;

typedef struct blas_matrix {
    char *first;
    int leading;
    bool is_along_lines;
} blas_matrix;

/* Real factors go by value, and complex ones by address. */
#define CALL_BLAS(Factor, one, zero)                                                               \
    if (p->is_gram)                                                                                \
        ((void (*)(int, int, int, int, int, Factor, void *, int, Factor, void *, int))routine)(    \
            CLR_BLAS_ROW_MAJOR, UPPER, left_form, (int)p->rows, (int)p->depth, one, a.first,       \
            a.leading, zero, c.first, c.leading);                                                  \
    else                                                                                           \
        ((void (*)(int, int, int, int, int, int, Factor, void *, int, void *, int, Factor, void *, \
                   int))routine)(CLR_BLAS_ROW_MAJOR, left_form, right_form, (int)p->rows,          \
                                 (int)p->columns, (int)p->depth, one, a.first, a.leading, b.first, \
                                 b.leading, zero, c.first, c.leading)

static void call_blas(const clr_blas_product *p, clr_blas_function *routine, blas_matrix a,
                      blas_matrix b, blas_matrix c)
{
    static const float floats[] = {1, 0, 0};
    static const double doubles[] = {1, 0, 0};
    int left_form = a.is_along_lines ? AS_IT_IS : TRANSPOSED;
    int right_form = b.is_along_lines ? TRANSPOSED : AS_IT_IS;
    switch (p->dtype) {
    case CLARET_F32: CALL_BLAS(float, 1, 0); break;
    case CLARET_F64: CALL_BLAS(double, 1, 0); break;
    case CLARET_C64: CALL_BLAS(const float *, floats, floats + 1); break;
    default: CALL_BLAS(const double *, doubles, doubles + 1);
    }
}

/* It goes in squares, so that the rows that it reads stay in the cache. */
static inline void mirror_items(char *first, int64_t side, int64_t stride, int64_t item)
{
    enum { SQUARE = 32 };
    for (int64_t top = 0; top < side; top += SQUARE)
        for (int64_t left = 0; left <= top; left += SQUARE)
            for (int64_t row = top; row < CLR_MIN(top + SQUARE, side); row++)
                for (int64_t column = left; column < CLR_MIN(left + SQUARE, row); column++)
                    memcpy(first + row * stride + column * item,
                           first + column * stride + row * item, (size_t)item);
}

static void mirror_upper_triangle(char *first, int64_t side, int64_t stride, int64_t item)
{
    if (item == 4) mirror_items(first, side, stride, 4);
    if (item == 8) mirror_items(first, side, stride, 8);
    if (item == 16) mirror_items(first, side, stride, 16);
}

static blas_matrix find_matrix(const native_call *call, int which, int64_t batch)
{
    const clr_blas_product *p = &call->product;
    const clr_blas_operand *operand = &p->operands[which];
    int64_t item = (int64_t)claret_dtype_size(p->dtype);
    char *first = call->addresses[which] + call->offsets[which];
    for (int axis = p->batch_axes; axis-- > 0; batch /= p->batch_extents[axis])
        first += batch % p->batch_extents[axis] * operand->batch_strides[axis];
    bool is_along_lines = operand->element_stride == item;
    return (blas_matrix){
        first, (int)((is_along_lines ? operand->line_stride : operand->element_stride) / item),
        is_along_lines};
}

/* The driver copies this, and puts an address in place of each handle. Some drivers mix up the
 * addresses of several buffers, so each is noted by a command of its own. */
typedef struct native_arguments {
    native_call *call;
    int which;
    void *memory[CLR_BLAS_OPERANDS];
} native_arguments;

static void CL_CALLBACK note_address(void *given)
{
    const native_arguments *arguments = given;
    arguments->call->addresses[arguments->which] = arguments->memory[0];
}

static void CL_CALLBACK multiply_stack(void *given)
{
    native_call *call = ((native_arguments *)given)->call;
    const clr_blas_product *p = &call->product;
    int64_t batches = 1;
    for (int axis = 0; axis < p->batch_axes; axis++)
        batches *= p->batch_extents[axis];
    for (int64_t batch = 0; batch < batches; batch++) {
        blas_matrix c = find_matrix(call, CLR_PRODUCT, batch);
        call_blas(p, call->routine, find_matrix(call, CLR_LEFT, batch),
                  find_matrix(call, CLR_RIGHT, batch), c);
        if (p->is_gram)
            mirror_upper_triangle(c.first, p->rows, p->operands[CLR_PRODUCT].line_stride,
                                  (int64_t)claret_dtype_size(p->dtype));
    }
    free(call);
}

typedef struct blas_command {
    native_call call;
    claret_buffer *buffers[CLR_BLAS_OPERANDS];
} blas_command;

static cl_int enqueue_product(const void *details, cl_command_queue queue, cl_event *event)
{
    const blas_command *command = details;
    native_arguments arguments = {.call = clr_alloc(sizeof(native_call))};
    if (!arguments.call) return CL_OUT_OF_HOST_MEMORY;
    *arguments.call = command->call;
    const void *locations[] = {&arguments.memory[0], &arguments.memory[1], &arguments.memory[2]};
    cl_mem distinct[CLR_BLAS_OPERANDS];
    cl_event notes[CLR_BLAS_OPERANDS];
    cl_uint count = 0, noted = 0;
    cl_int code = CL_SUCCESS;
    for (; !code && arguments.which < CLR_BLAS_OPERANDS; arguments.which++) {
        cl_mem handle = command->buffers[arguments.which]->root->block.id;
        if (!count || handle != distinct[count - 1]) distinct[count++] = handle;
        code = clr_cl.EnqueueNativeKernel(queue, note_address, &arguments, sizeof arguments, 1,
                                          &handle, locations, 0, NULL, &notes[noted]);
        noted += !code;
    }
    /* The last command names the buffers only to keep them alive. */
    if (!code)
        code = clr_cl.EnqueueNativeKernel(queue, multiply_stack, &arguments, sizeof arguments,
                                          count, distinct, locations, noted, notes, event);
    if (code && noted) clr_cl.Finish(queue);
    if (code) free(arguments.call);
    while (noted)
        clr_cl.ReleaseEvent(notes[--noted]);
    return code;
}

/* Against one right operand, a stack whose rows are evenly spaced is one tall matrix. */
static void merge_batches(clr_blas_product *p)
{
    const clr_blas_operand *left = &p->operands[CLR_LEFT], *result = &p->operands[CLR_PRODUCT];
    for (int last = p->batch_axes - 1; last >= 0 && !p->is_gram; p->batch_axes = last--) {
        if (p->operands[CLR_RIGHT].batch_strides[last] ||
            left->element_stride != result->element_stride ||
            left->batch_strides[last] != p->rows * left->line_stride ||
            result->batch_strides[last] != p->rows * result->line_stride ||
            p->rows * p->batch_extents[last] > INT_MAX)
            return;
        p->rows *= p->batch_extents[last];
    }
}

claret_status clr_blas_multiply(claret_queue *queue, const clr_blas_product *product,
                                claret_buffer *const *buffers, const int64_t *offsets,
                                uint64_t bytes)
{
    blas_command command = {
        .call = {.routine = clr_find_blas(product->dtype, product->is_gram ? "syrk" : "gemm"),
                 .product = *product}};
    merge_batches(&command.call.product);
    clr_access accesses[CLR_BLAS_OPERANDS];
    for (int which = 0; which < CLR_BLAS_OPERANDS; which++) {
        command.buffers[which] = buffers[which];
        command.call.offsets[which] = offsets[which];
        accesses[which] = (clr_access){&buffers[which]->resource, which == CLR_PRODUCT};
    }
    return clr_submit(queue, &(clr_command){.action = "multiply matrices with OpenBLAS",
                                            .name = "matmul by OpenBLAS",
                                            .kind = CLR_KERNEL,
                                            .accesses = accesses,
                                            .access_count = CLR_COUNT(accesses),
                                            .enqueue = enqueue_product,
                                            .bytes = bytes,
                                            .details = &command,
                                            .details_size = sizeof command});
}
