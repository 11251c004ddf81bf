/* Launches a user's kernel on a table, whose names supply the parameters that are not given. */
#include "base/alloc.h"
#include "base/options.h"
#include "kernel/kernel.h"
#include "sim/table/table.h"

claret_status clr_particles_may_round_up(bool *out, const claret_table *table,
                                         claret_kernel *kernel, const claret_arg *by_parameter)
{
    const clr_item_uses *uses;
    CLR_TRY(clr_kernel_item_uses(&uses, kernel));
    const claret_value *bound = &by_parameter[uses->bound].value;
    *out |= bound->kind == CLARET_VALUE_INT && bound->as.integer == table->columns.length;
    return CLARET_OK;
}

static claret_status place_given(claret_arg *placed, const claret_kernel *kernel, claret_args args)
{
    size_t count = kernel->parameters.count;
    for (size_t i = 0; i < args.count; i++) {
        const char *name = args.items[i].name;
        size_t at = name ? 0 : i;
        while (name && at < count && strcmp(kernel->parameters.items[at].name, name) != 0)
            at++;
        if (at >= count && name)
            return clr_fail(CLARET_ERROR_NAME, "%s has no parameter %s", kernel->info.name, name);
        if (at >= count)
            return clr_fail(CLARET_ERROR_TYPE, "%s takes %zu arguments", kernel->info.name, count);
        if (placed[at].value.kind)
            return clr_fail(CLARET_ERROR_TYPE, "%s is given twice",
                            kernel->parameters.items[at].name);
        placed[at].value = args.items[i].value;
    }
    return CLARET_OK;
}

static claret_status launch_on_rows(claret_arg *placed, claret_table *table, claret_kernel *kernel,
                                    claret_args args, claret_launch_options *options)
{
    size_t count = kernel->parameters.count;
    CLR_TRY(place_given(placed, kernel, args));
    for (size_t i = 0; i < count; i++) {
        if (placed[i].value.kind) continue;
        const char *name = kernel->parameters.items[i].name;
        const char *other = clr_particles_other_meaning(table, name);
        if (other)
            return clr_fail(CLARET_ERROR_NAME,
                            "%s is both a column of the table and %s; give the one that you mean",
                            name, other);
        placed[i].value = clr_particles_value(table, name);
    }
    if (!options->global.ndim)
        CLR_TRY(clr_particles_may_round_up(&options->round_up, table, kernel, placed));
    return clr_launch_with_default(kernel, table->queue, (claret_args){count, placed}, options,
                                   (clr_default_size){"the table", table->columns.length});
}

claret_status claret_table_launch(claret_table *table, claret_kernel *kernel, claret_args args,
                                  const claret_launch_options *given)
{
    CLR_REQUIRE(table);
    CLR_REQUIRE(kernel);
    if (args.count) CLR_REQUIRE(args.items);
    claret_launch_options options;
    CLR_TRY(clr_options_read(&options, sizeof options, given));
    options.size = sizeof options;
    /* A kernel that checks its id against nothing has the empty one after the last as its bound. */
    claret_arg *placed = clr_alloc_zeroed(kernel->parameters.count + 1, sizeof *placed);
    if (!placed) return CLARET_ERROR_MEMORY;
    claret_status status = launch_on_rows(placed, table, kernel, args, &options);
    free(placed);
    return status;
}
