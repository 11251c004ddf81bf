/* What the patterns share: one table of operands gives both a kernel's preamble and its arguments.
 * operands.cl and packs.cl are the device's side. */
#ifndef CLR_PATTERNS_SKELETON_H
#define CLR_PATTERNS_SKELETON_H

#include "array/array.h"
#include "array/iteration.h"
#include "base/text.h"
#include "patterns/tuning/tuning.h"

enum { CLR_MOST_SCALARS = 128, CLR_MOST_POINTERS = 100, CLR_MOST_WORKSPACES = 8 };

/* A caller's own text, which comes before all of ours and is built as the caller asks. */
typedef struct clr_guest {
    /* `host` is the text that will follow; `details` are the code's. */
    void (*write)(clr_text *source, const char *host, const void *details);
    const char *flags;
    bool uncacheable;
} clr_guest;

/* Device code that a pattern calls. The key covers the text, which is written only for a build. */
typedef struct clr_code {
    clr_hash key;
    void (*write)(clr_text *source, const void *details);
    const void *details;
    /* Optional: appends a few words for profiles. */
    void (*describe)(clr_text *name, const void *details);
    const clr_guest *guest; /* optional; a snippet's stands for a reducer's too */
} clr_code;

/* Memory that code indexes for itself. */
typedef struct clr_pointer {
    claret_buffer *buffer;
    size_t offset;
    bool write;
} clr_pointer;

static inline clr_pointer clr_pointer_to(const claret_array *array, bool write)
{
    return (clr_pointer){array->buffer, (size_t)array->layout.offset, write};
}

/* Code that defines, over LANES elements of each operand,
 *     void element(const ulong *scalars, const T0 *in0, ..., U0 *out0, ...)
 * Lanes past the end of the data hold zeros, and their results are dropped; their positions carry
 * on counting. POINTER(T, k) is pointer k, as a `global T *`. Code that must not run on those
 * lanes defines ELEMENT_TAKES_COUNT, and gets a last `int count`: how many exist, or zero or less.
 */
typedef struct clr_snippet {
    clr_code code;
    const uint64_t *scalars;
    size_t scalar_count;
    const clr_pointer *pointers;
    size_t pointer_count;
} clr_snippet;

/* What a pattern consumes: a snippet's results over a shape. */
typedef struct clr_elements {
    const clr_snippet *snippet;
    const claret_array *const *inputs; /* broadcast to `shape` */
    size_t input_count;
    bool with_position; /* a last input: the element's place in C order, as a long */
    claret_shape shape;
} clr_elements;

typedef struct clr_operand {
    claret_buffer *buffer; /* NULL for a position, whose value is its offset in the layout */
    const clr_layout *layout;
    const char *type; /* in device code; a string that lasts as long as the process */
} clr_operand;

/* float16 travels as its bits, and bool as a byte. */
const char *clr_storage_type(claret_dtype dtype);
clr_operand clr_operand_of(const claret_array *array);

/* Lists the inputs, and returns their number. `position` is room for that operand's layout. */
size_t clr_list_inputs(clr_operand *operands, clr_layout *position, const clr_elements *elements);

/* How the lanes of a pack lie in an operand. */
typedef enum clr_lane_access {
    CLR_PACKED,   /* side by side; on a GPU, aligned too */
    CLR_REPEATED, /* all the same element */
    CLR_STRIDED,
    CLR_POSITION
} clr_lane_access;

typedef struct clr_constant {
    const char *name;
    int64_t value;
} clr_constant;

void clr_define_constants(clr_text *source, const clr_constant *constants, size_t count);
void clr_undefine_constants(clr_text *source, const clr_constant *constants, size_t count);

/* One launch, as a pattern has planned it. Inputs come before outputs. */
typedef struct clr_skeleton {
    claret_queue *queue;
    clr_tuning tuning;
    const clr_snippet *snippet;
    const clr_code *extra; /* optional; comes before the snippet */
    const clr_operand *operands;
    size_t input_count;
    clr_iteration loops;

    int lanes, lane_axis;
    uint64_t crossed; /* a bit for each input whose packs run along the loop before lane_axis */
    uint8_t access[CLR_MOST_OPERANDS];
} clr_skeleton;

/* Leaves the loops and the lanes to the pattern. */
CLARET_MUST_USE claret_status clr_skeleton_start(clr_skeleton *skeleton, claret_queue *queue,
                                                 clr_pattern_kind pattern,
                                                 const clr_snippet *snippet,
                                                 const clr_operand *operands, size_t input_count);

/* The operands of a pattern that does not store its snippet's outputs. */
typedef struct clr_operand_table {
    clr_operand operands[CLR_MOST_OPERANDS];
    clr_layout position, results[2];
} clr_operand_table;

/* Starts such a pattern, with loops over all the elements: in C order, or else as they lie in
 * memory. `results` are the dtypes of the outputs, up to a 0. */
CLARET_MUST_USE claret_status clr_skeleton_consume(clr_skeleton *skeleton, clr_operand_table *table,
                                                   claret_queue *queue, clr_pattern_kind pattern,
                                                   const clr_elements *elements,
                                                   const claret_dtype *results, bool in_c_order);

/* Starts a pattern that has only workspaces; its code need only declare what the kernel uses. */
CLARET_MUST_USE claret_status clr_skeleton_start_bare(clr_skeleton *skeleton, claret_queue *queue,
                                                      clr_pattern_kind pattern,
                                                      const clr_snippet *declarations);

/* A snippet for one input and one output of the same type. */
extern const clr_snippet clr_identity_snippet;

/* Sets the lanes, at most `most`, and each operand's access. A GPU gets packs only where all of the
 * first `count` operands allow aligned vectors. */
void clr_skeleton_choose_lanes(clr_skeleton *skeleton, int most, size_t count);

typedef struct clr_kernel_shape {
    const char *entry, *source;
    const char *const *helpers; /* more sources before that one, up to a NULL; no part of the key */
    const clr_constant *constants; /* defined as macros */
    size_t constant_count;
    const void *plan; /* int64_t fields that match the source's Plan */
    size_t plan_bytes;
    const clr_pointer *workspaces; /* the kernel's own memory: WORKSPACE(T, k) */
    size_t workspace_count;
    int64_t groups;
    int group_size;
} clr_kernel_shape;

CLARET_MUST_USE claret_status clr_skeleton_launch(const clr_skeleton *skeleton,
                                                  const clr_kernel_shape *shape);

/* The text of the kernel that clr_skeleton_launch would build. */
typedef struct clr_variant {
    const clr_skeleton *skeleton;
    const clr_kernel_shape *shape;
    size_t pointer_count;     /* the snippet's, and then the workspaces */
    bool wide_index;          /* 32 bits cannot hold every offset and count */
    bool arguments_in_memory; /* too many for a kernel's parameters */
} clr_variant;

/* The code whose guest the kernel holds, or NULL. */
const clr_code *clr_skeleton_guest_code(const clr_skeleton *skeleton);

void clr_variant_write(clr_text *source, const void *variant);
void clr_variant_describe(clr_text *name, const void *variant);
clr_hash clr_variant_key(const clr_variant *variant);

#endif
