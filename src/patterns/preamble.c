/* The generated start of a pattern's source, and the key that stands for it. */
#include "base/alloc.h"
#include "patterns/skeleton.h"

#include <inttypes.h>

extern const char clr_prelude_cl[], clr_operands_cl[], clr_packs_cl[];

enum { MOST_CONSTANTS = 32 };

/* The widest piece in which a GPU moves a pack. */
static const char *chunk_type(int64_t pack_bytes)
{
    if (pack_bytes % 16 == 0) return "uint4";
    if (pack_bytes % 8 == 0) return "uint2";
    return pack_bytes % 4 == 0 ? "uint" : pack_bytes % 2 == 0 ? "ushort" : "uchar";
}

static void write_operand_list(clr_text *source, const char *list, const clr_skeleton *skeleton,
                               uint64_t members)
{
    static const char *const accesses[] = {"PACKED", "REPEATED", "STRIDED", "POSITION"};
    clr_text_printf(source, "#define %s(X)", list);
    for (size_t i = 0; i < skeleton->loops.operand_count; i++) {
        const clr_operand *operand = &skeleton->operands[i];
        if (members >> i & 1)
            clr_text_printf(source, " X(%zu, %s, %s, %s)", i, operand->type,
                            accesses[skeleton->access[i]],
                            chunk_type(operand->layout->item * skeleton->lanes));
    }
    clr_text_add(source, "\n");
}

static void write_operands(clr_text *source, const clr_skeleton *skeleton)
{
    uint64_t inputs = (UINT64_C(1) << skeleton->input_count) - 1, buffers = 0;
    for (size_t i = 0; i < skeleton->loops.operand_count; i++)
        buffers |= (uint64_t)(skeleton->operands[i].buffer != NULL) << i;
    write_operand_list(source, "OPERANDS", skeleton, UINT64_MAX);
    write_operand_list(source, "BUFFERS", skeleton, buffers);
    write_operand_list(source, "DIRECT_INPUTS", skeleton, inputs & ~skeleton->crossed);
    write_operand_list(source, "CROSSED_INPUTS", skeleton, skeleton->crossed);
    write_operand_list(source, "OUTPUTS", skeleton, ~inputs);
}

void clr_define_constants(clr_text *source, const clr_constant *constants, size_t count)
{
    for (size_t i = 0; i < count; i++)
        clr_text_printf(source, "#define %s %" PRId64 "\n", constants[i].name, constants[i].value);
}

void clr_undefine_constants(clr_text *source, const clr_constant *constants, size_t count)
{
    for (size_t i = 0; i < count; i++)
        clr_text_printf(source, "#undef %s\n", constants[i].name);
}

/* Everything that the text depends on, besides the operands and the code. */
static size_t list_constants(clr_constant *constants, const clr_variant *variant)
{
    const clr_skeleton *skeleton = variant->skeleton;
    const clr_constant common[] = {
        {"GPU_SHAPE", skeleton->tuning.gpu_shape},
        {"INLINE_PTX", skeleton->tuning.inline_ptx},
        {"STALE_LOCAL_IDS", skeleton->tuning.stale_local_ids},
        {"GROUP", variant->shape->group_size},
        {"NDIM", skeleton->loops.ndim},
        {"LANES", skeleton->lanes},
        {"LANE_AXIS", skeleton->lane_axis},
        {"OPERAND_COUNT", (int64_t)skeleton->loops.operand_count},
        {"FIRST_OUTPUT", (int64_t)skeleton->input_count},
        {"LAST_OUTPUT", (int64_t)skeleton->loops.operand_count - 1},
        {"SCALAR_COUNT", (int64_t)skeleton->snippet->scalar_count},
        {"POINTER_COUNT", (int64_t)skeleton->snippet->pointer_count},
        {"WORKSPACE_COUNT", (int64_t)variant->shape->workspace_count},
        {"WIDE_INDEX", variant->wide_index},
        {"ARGUMENTS_IN_MEMORY", variant->arguments_in_memory},
    };
    memcpy(constants, common, sizeof common);
    for (size_t i = 0; i < variant->shape->constant_count; i++)
        constants[CLR_COUNT(common) + i] = variant->shape->constants[i];
    return CLR_COUNT(common) + variant->shape->constant_count;
}

static void write_own_text(clr_text *source, const clr_variant *self)
{
    const clr_skeleton *skeleton = self->skeleton;
    clr_constant constants[MOST_CONSTANTS];
    clr_define_constants(source, constants, list_constants(constants, self));
    write_operands(source, skeleton);
    clr_text_add(source, "#define POINTERS(X)");
    for (size_t i = 0; i < self->pointer_count; i++)
        clr_text_printf(source, " X(%zu)", i);
    clr_text_add(source, "\n");
    clr_text_add(source, clr_prelude_cl);
    if (skeleton->extra) skeleton->extra->write(source, skeleton->extra->details);
    skeleton->snippet->code.write(source, skeleton->snippet->code.details);
    clr_text_add(source, clr_operands_cl);
    clr_text_add(source, clr_packs_cl);
    for (const char *const *helper = self->shape->helpers; helper && *helper; helper++)
        clr_text_add(source, *helper);
    clr_text_add(source, self->shape->source);
}

const clr_code *clr_skeleton_guest_code(const clr_skeleton *skeleton)
{
    if (skeleton->snippet->code.guest) return &skeleton->snippet->code;
    return skeleton->extra && skeleton->extra->guest ? skeleton->extra : NULL;
}

void clr_variant_write(clr_text *source, const void *variant)
{
    const clr_code *code = clr_skeleton_guest_code(((const clr_variant *)variant)->skeleton);
    clr_text own = {0};
    write_own_text(code ? &own : source, variant);
    if (!code) return;
    code->guest->write(source, clr_text_string(&own), code->details);
    clr_text_add(source, clr_text_string(&own));
    source->failed |= own.failed;
    clr_text_free(&own);
}

/* As "reduce sum: subtract square". */
void clr_variant_describe(clr_text *name, const void *variant)
{
    const clr_variant *self = variant;
    const clr_code *extra = self->skeleton->extra, *code = &self->skeleton->snippet->code;
    clr_text_add(name, self->shape->entry);
    if (extra && extra->describe) extra->describe(name, extra->details);
    clr_text_add(name, ":");
    if (code->describe) code->describe(name, code->details);
}

clr_hash clr_variant_key(const clr_variant *variant)
{
    const clr_skeleton *skeleton = variant->skeleton;
    clr_hash code = skeleton->snippet->code.key;
    clr_hash extra = skeleton->extra ? skeleton->extra->key : (clr_hash){0};
    const uint64_t head[] = {code.low,
                             code.high,
                             extra.low,
                             extra.high,
                             skeleton->crossed,
                             skeleton->input_count,
                             (uintptr_t)variant->shape->source};
    uint64_t words[CLR_COUNT(head) + MOST_CONSTANTS + (size_t)2 * CLR_MOST_OPERANDS];
    memcpy(words, head, sizeof head);
    size_t used = CLR_COUNT(head);
    clr_constant constants[MOST_CONSTANTS];
    for (size_t i = 0, count = list_constants(constants, variant); i < count; i++)
        words[used++] = (uint64_t)constants[i].value;
    for (size_t i = 0; i < skeleton->loops.operand_count; i++) {
        words[used++] = (uintptr_t)skeleton->operands[i].type;
        words[used++] = (uint64_t)skeleton->operands[i].layout->item << 8 | skeleton->access[i];
    }
    return clr_hash_bytes(words, used * sizeof *words);
}
