/* The text, the key and the grid of a kernel that has no skeleton. */
#include "patterns/plain_kernel.h"

#include "base/alloc.h"

extern const char clr_prelude_cl[];

typedef struct plain_variant {
    const clr_plain_kernel *kernel;
    const clr_tuning *tuning;
} plain_variant;

static void write_kernel(clr_text *source, const void *details)
{
    const plain_variant *variant = details;
    const clr_plain_kernel *kernel = variant->kernel;
    clr_constant common[] = {{"GPU_SHAPE", variant->tuning->gpu_shape},
                             {"STALE_LOCAL_IDS", variant->tuning->stale_local_ids},
                             {"LANES", CLR_MAX(kernel->lanes, 1)},
                             {"GROUP", kernel->group}};
    clr_define_constants(source, common, CLR_COUNT(common));
    for (size_t i = 0; i < CLR_PLAIN_MOST_CONSTANTS; i++)
        if (kernel->constants[i].name) clr_define_constants(source, &kernel->constants[i], 1);
    clr_text_add(source, clr_prelude_cl);
    if (kernel->write) kernel->write(source, kernel->details);
    for (size_t i = 0; i < CLR_PLAIN_MOST_SOURCES; i++)
        if (kernel->sources[i]) clr_text_add(source, kernel->sources[i]);
}

static void describe(clr_text *name, const void *details)
{
    const clr_plain_kernel *kernel = ((const plain_variant *)details)->kernel;
    clr_text_printf(name, "%s (%s", kernel->name ? kernel->name : kernel->entry,
                    claret_dtype_name(kernel->dtype));
    if (kernel->capacity) clr_text_printf(name, ", up to %d", kernel->capacity);
    clr_text_add(name, ")");
}

static clr_hash key_of(const clr_plain_kernel *kernel, const clr_tuning *tuning)
{
    int64_t words[4 + CLR_PLAIN_MOST_CONSTANTS + CLR_PLAIN_MOST_SOURCES] = {
        tuning->gpu_shape, kernel->lanes, kernel->group, kernel->dtype};
    int64_t *next = words + 4;
    for (size_t i = 0; i < CLR_PLAIN_MOST_CONSTANTS; i++)
        *next++ = kernel->constants[i].value;
    for (size_t i = 0; i < CLR_PLAIN_MOST_SOURCES; i++)
        *next++ = (intptr_t)kernel->sources[i];
    return clr_hash_string(clr_hash_bytes(words, sizeof words),
                           kernel->name ? kernel->name : kernel->entry);
}

claret_status clr_plain_launch(claret_queue *queue, const clr_tuning *tuning,
                               const clr_plain_kernel *kernel, int64_t groups,
                               const clr_argument *arguments, size_t count)
{
    size_t group = (size_t)kernel->group;
    clr_launch launch = {.grid = {.dims = 1, .global = {(size_t)groups * group}, .local = {group}},
                         .arguments = arguments,
                         .argument_count = count};
    return clr_recipe_launch(queue,
                             &(clr_recipe){.key = key_of(kernel, tuning),
                                           .entry = kernel->entry,
                                           .describe = describe,
                                           .write = write_kernel,
                                           .details = &(plain_variant){kernel, tuning}},
                             &launch);
}
