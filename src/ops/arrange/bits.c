/* packbits and unpackbits. Where eight flags lie side by side they are one 64-bit word, and a
 * multiplication moves all their bits at once. */
#include "base/alloc.h"
#include "base/options.h"
#include "ops/work.h"

#include <claret/bits.h>

enum { BITS = 8 };

static const uint64_t LOWEST_BITS = UINT64_C(0x0101010101010101);
static const uint64_t RISING_BITS = UINT64_C(0x8040201008040201);  /* bit j of byte j */
static const uint64_t FALLING_BITS = UINT64_C(0x0102040810204080); /* bit 7 - j of byte j */

/* Bytes, and the flags that they stand for. */
typedef struct bit_planes {
    claret_array *bytes, *flags;
    int axis;
    bool little;
} bit_planes;

/* Makes each byte of a word 1, unless it is 0. */
static claret_value bytes_as_truths(clr_work *work, claret_value word)
{
    uint64_t low = LOWEST_BITS * 0x7F;
    claret_value carried = CLR_OP2(work, ADD, CLR_OP2(work, BITWISE_AND, word, low), low);
    claret_value any = CLR_OP2(work, BITWISE_OR, carried, word);
    return CLR_OP2(work, BITWISE_AND, CLR_OP2(work, RIGHT_SHIFT, any, BITS - 1), LOWEST_BITS);
}

/* The layout of one flag in each of `count` bytes, starting with flag `first`. */
static clr_layout every_eighth(const bit_planes *p, int64_t first, int64_t count)
{
    clr_layout layout = p->flags->layout;
    layout.offset += first * layout.strides[p->axis];
    layout.shape[p->axis] = count;
    layout.strides[p->axis] *= BITS;
    return layout;
}

/* Leaves `*out` NULL unless the flags of each of the first `count` bytes are an aligned word. */
static claret_status view_words(claret_array **out, clr_work *work, const bit_planes *p,
                                int64_t count)
{
    *out = NULL;
    clr_layout layout = every_eighth(p, 0, count);
    uint64_t bits = clr_buffer_address(p->flags->buffer) + (uint64_t)layout.offset;
    for (int axis = 0; axis < layout.ndim; axis++) {
        if (layout.shape[axis] == 1 && axis != p->axis) layout.strides[axis] = 0;
        bits |= (uint64_t)layout.strides[axis];
    }
    if (layout.item != 1 || layout.strides[p->axis] != BITS || bits % BITS) return CLARET_OK;
    layout.item = BITS;
    return clr_work_hold(work, out, clr_array_view(out, p->flags, CLARET_U64, &layout));
}

static claret_status view_plane(claret_array **out, clr_work *work, const bit_planes *p,
                                int64_t first, int64_t count)
{
    clr_layout layout = every_eighth(p, first, count);
    return clr_work_hold(work, out, clr_array_view(out, p->flags, p->flags->dtype, &layout));
}

static int bit_of_flag(const bit_planes *p, int flag)
{
    return p->little ? flag : BITS - 1 - flag;
}

/* Fills `count` bytes from `start` on, which have so many flags each. */
static claret_status pack_part(clr_work *work, const bit_planes *p, int64_t start, int64_t count,
                               int flags)
{
    if (!count || !flags) return CLARET_OK;
    claret_array *target, *source = NULL;
    CLR_TRY(clr_work_part(&target, work, p->bytes, p->axis, start, count));
    if (flags == BITS) CLR_TRY(view_words(&source, work, p, count));
    claret_value byte = CLARET_VALUE(0);
    if (source) {
        claret_value truths = bytes_as_truths(work, CLARET_VALUE(source));
        uint64_t gatherer = p->little ? FALLING_BITS : RISING_BITS;
        byte = CLR_OP2(work, RIGHT_SHIFT, CLR_OP2(work, MULTIPLY, truths, gatherer), 64 - BITS);
        return clr_work_assign(work, target, byte);
    }
    for (int flag = 0; flag < flags; flag++) {
        CLR_TRY(view_plane(&source, work, p, start * BITS + flag, count));
        claret_value truth = clr_work_cast(work, CLARET_VALUE(source), CLARET_BOOL);
        claret_value bit = CLR_OP2(work, MULTIPLY, clr_work_cast(work, truth, CLARET_U8),
                                   1 << bit_of_flag(p, flag));
        byte = flag ? CLR_OP2(work, BITWISE_OR, byte, bit) : bit;
    }
    return clr_work_assign(work, target, byte);
}

static claret_status pack(claret_array **out, clr_work *work, claret_value operand,
                          const claret_bits_options *options)
{
    bit_planes p = {.little = options->little};
    CLR_TRY(clr_work_along(&p.flags, &p.axis, work, operand, options->axis));
    if (!clr_is_integer(p.flags->dtype) && p.flags->dtype != CLARET_BOOL)
        return clr_fail(CLARET_ERROR_TYPE, "packbits needs integers or bools, not %s",
                        claret_dtype_name(p.flags->dtype));
    clr_layout result = p.flags->layout;
    int64_t length = result.shape[p.axis];
    result.shape[p.axis] = length / BITS + (length % BITS != 0);
    CLR_TRY(clr_work_empty(out, work, CLARET_U8, clr_layout_shape(&result)));
    if (!claret_array_size(p.bytes = *out)) return CLARET_OK;
    CLR_TRY(pack_part(work, &p, 0, length / BITS, BITS));
    return pack_part(work, &p, length / BITS, 1, (int)(length % BITS));
}

static claret_status unpack(claret_array **out, clr_work *work, claret_value operand,
                            const claret_bits_options *options)
{
    bit_planes p = {.little = options->little};
    CLR_TRY(clr_work_along(&p.bytes, &p.axis, work, operand, options->axis));
    if (p.bytes->dtype != CLARET_U8)
        return clr_fail(CLARET_ERROR_TYPE, "unpackbits needs uint8, not %s",
                        claret_dtype_name(p.bytes->dtype));
    clr_layout result = p.bytes->layout;
    int64_t count = result.shape[p.axis];
    if (__builtin_mul_overflow(count, BITS, &result.shape[p.axis]))
        return clr_fail(CLARET_ERROR_LIMIT, "so many bits are too large an array");
    CLR_TRY(clr_work_empty(out, work, CLARET_U8, clr_layout_shape(&result)));
    if (!claret_array_size(p.flags = *out)) return CLARET_OK;
    claret_array *target;
    CLR_TRY(view_words(&target, work, &p, count));
    if (target) {
        claret_value wide = clr_work_cast(work, CLARET_VALUE(p.bytes), CLARET_U64);
        claret_value copies = CLR_OP2(work, MULTIPLY, wide, LOWEST_BITS);
        claret_value own =
            CLR_OP2(work, BITWISE_AND, copies, p.little ? RISING_BITS : FALLING_BITS);
        return clr_work_assign(work, target, bytes_as_truths(work, own));
    }
    for (int flag = 0; flag < BITS; flag++) {
        CLR_TRY(view_plane(&target, work, &p, flag, count));
        claret_value shifted = CLR_OP2(work, RIGHT_SHIFT, p.bytes, bit_of_flag(&p, flag));
        CLR_TRY(clr_work_assign(work, target, CLR_OP2(work, BITWISE_AND, shifted, 1)));
    }
    return CLARET_OK;
}

typedef claret_status bit_mover(claret_array **, clr_work *, claret_value,
                                const claret_bits_options *);

static claret_status move_bits(claret_array **out, claret_queue *queue, claret_value operand,
                               const claret_bits_options *options, bit_mover *move)
{
    CLR_OUTPUT(out);
    claret_bits_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, move(out, &work, operand, &given));
}

claret_status claret_packbits(claret_array **out, claret_queue *queue, claret_value operand,
                              const claret_bits_options *options)
{
    return move_bits(out, queue, operand, options, pack);
}

claret_status claret_unpackbits(claret_array **out, claret_queue *queue, claret_value operand,
                                const claret_bits_options *options)
{
    return move_bits(out, queue, operand, options, unpack);
}
