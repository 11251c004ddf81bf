/* Launches a kernel with pointers that start anywhere in their buffers, which OpenCL cannot say.
 * Its source is built again, with a parameter for each offset and a statement that adds it. */
#include "kernel/kernel.h"
#include "program/tokens.h"

#include <string.h>

typedef struct rewriting {
    const clr_callee *callee;
    const uint64_t *offsets;
    const char *copied; /* the source has been copied up to here */
    clr_text *text;
} rewriting;

static void copy_up_to(rewriting *r, const char *end)
{
    clr_text_add_bytes(r->text, r->copied, (size_t)(end - r->copied));
    r->copied = end;
}

static void add_parameters(rewriting *r, const clr_c_token *bracket)
{
    copy_up_to(r, bracket->start);
    for (size_t i = 0; i < r->callee->parameters->count; i++)
        if (r->offsets[i]) clr_text_printf(r->text, ", ulong claret_offset_%zu", i);
}

static void add_statements(rewriting *r, const clr_c_token *brace)
{
    copy_up_to(r, brace->start + brace->length);
    for (size_t i = 0; i < r->callee->parameters->count; i++) {
        const char *name = r->callee->parameters->items[i].name;
        if (r->offsets[i])
            clr_text_printf(r->text,
                            " %s = (global void *)((global char *)%s + claret_offset_%zu);", name,
                            name, i);
    }
}

/* Changes every declaration and definition, since conditional compilation may give several. */
static void rewrite(rewriting *r, const clr_c_tokens *tokens)
{
    enum { ELSEWHERE, IN_PARAMETERS, BEFORE_BODY } place = ELSEWHERE;
    int nesting = 0;
    for (const clr_c_token *at = tokens->first; at < tokens->end; at++) {
        if (at->in_directive) continue;
        if (!nesting && clr_c_token_in(at, r->callee->name) && clr_c_token_in(at + 1, "("))
            place = IN_PARAMETERS;
        nesting += clr_c_token_nesting(at);
        if (place == IN_PARAMETERS && !nesting && clr_c_token_in(at, ")")) {
            add_parameters(r, at);
            place = BEFORE_BODY;
        } else if (place == BEFORE_BODY && clr_c_token_in(at, "{ ;")) {
            if (clr_c_token_in(at, "{")) add_statements(r, at);
            place = ELSEWHERE;
        }
    }
    clr_text_add(r->text, r->copied);
}

static claret_status build_with_offsets(claret_program **out, claret_queue *queue,
                                        const clr_callee *callee, const uint64_t *offsets)
{
    const clr_translation_unit *given = &callee->kernel->program->unit;
    /* Only a unit that was compiled whole has flags. */
    if (!given->flags.data) return clr_fail(CLARET_ERROR_BUILD, "the program has no source");
    clr_translation_unit unit = {
        .uncacheable = given->uncacheable, .unsaved = given->unsaved, .untyped_pointers = true};
    clr_text_add(&unit.flags, given->flags.data);
    if (given->cache_folder.data) clr_text_add(&unit.cache_folder, given->cache_folder.data);
    clr_c_tokens tokens;
    claret_status status = clr_c_tokens_read(&tokens, given->text.data);
    if (!status) rewrite(&(rewriting){callee, offsets, given->text.data, &unit.text}, &tokens);
    clr_c_tokens_free(&tokens);
    if (!status) status = clr_text_status(unit.flags.failed ? &unit.flags : &unit.text);
    if (!status) return clr_program_from_unit(out, queue, &unit);
    clr_translation_unit_free(&unit);
    return status;
}

static claret_status make_variant(claret_kernel **out, claret_queue *queue,
                                  const clr_callee *callee, const uint64_t *offsets)
{
    size_t count = callee->parameters->count;
    for (size_t i = 0; i < callee->parameters->count; i++)
        count += offsets[i] != 0;
    claret_program *program = NULL;
    CLR_TRY(build_with_offsets(&program, queue, callee, offsets));
    claret_status status = claret_kernel_create(
        out, program, callee->name, CLARET_OPTIONS(claret_kernel_options, .trust_arguments = true));
    claret_program_release(program);
    if (status || (*out)->info.parameter_count == count) return status;
    claret_kernel_release(*out);
    *out = NULL;
    return clr_fail(CLARET_ERROR_BUILD, "a macro writes the kernel's parameters");
}

static bool takes_these(const claret_kernel *variant, const uint64_t *offsets, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (variant->takes_offset[i] != (offsets[i] != 0)) return false;
    return true;
}

claret_status clr_kernel_with_offsets(claret_kernel **out, claret_queue *queue,
                                      const clr_callee *callee, const uint64_t *offsets)
{
    claret_kernel *original = callee->kernel;
    size_t count = callee->parameters->count;
    for (*out = original->variants; *out; *out = (*out)->variants)
        if (takes_these(*out, offsets, count)) return CLARET_OK;
    CLR_TRY(make_variant(out, queue, callee, offsets));
    /* Some builds are saved at their first launch, which this one may now never have. */
    clr_build_save(original->program->build);
    for (size_t i = 0; i < count; i++)
        (*out)->takes_offset[i] = offsets[i] != 0;
    claret_kernel *first = original->variants;
    do
        (*out)->variants = first;
    while (!atomic_compare_exchange_weak(&original->variants, &first, *out));
    return CLARET_OK;
}

claret_status clr_launch_with_offsets(claret_kernel *kernel, claret_queue *queue,
                                      const uint64_t *offsets, const clr_launch *launch)
{
    clr_argument arguments[2 * CLR_MOST_ARGUMENTS];
    memcpy(arguments, launch->arguments, launch->argument_count * sizeof *arguments);
    clr_launch longer = *launch;
    longer.arguments = arguments;
    for (size_t i = 0; i < launch->argument_count; i++)
        if (offsets[i])
            arguments[longer.argument_count++] =
                (clr_argument){.value = &offsets[i], .size = sizeof *offsets};
    return clr_kernel_launch(kernel->kernel, queue, &longer);
}
