/* Random numbers in a text: the methods of NumPy's Generator, by their names and parameters. */
#include "eval/call.h"
#include "ops/random/distributions.h"

#include "base/alloc.h"

/* Names that take only the first few parameters of a distribution, or take them another way. */
static const struct {
    const char *name;
    claret_distribution distribution;
    unsigned parameters;
    clr_call_style style;
} other_names[] = {
    {"rand", CLARET_RANDOM_UNIFORM, 0, CLR_TAKES_EXTENTS},
    {"randint", CLARET_RANDOM_INTEGERS, 2, CLR_TAKES_TUPLE},
    {"randn", CLARET_RANDOM_NORMAL, 0, CLR_TAKES_EXTENTS},
    {"random", CLARET_RANDOM_UNIFORM, 0, CLR_TAKES_TUPLE},
    {"standard_exponential", CLARET_RANDOM_EXPONENTIAL, 0, CLR_TAKES_TUPLE},
    {"standard_gamma", CLARET_RANDOM_GAMMA, 1, CLR_TAKES_TUPLE},
    {"standard_normal", CLARET_RANDOM_NORMAL, 0, CLR_TAKES_TUPLE},
};

static claret_status draw(claret_array **out, const clr_call *c, claret_values parameters,
                          claret_draw_options *options)
{
    const clr_script *s = c->script;
    if (!s->options.on_stand_ins)
        return claret_random_draw(out, s->queue, c->generator, c->distribution, parameters,
                                  options);
    /* Checking a plan must not use up its numbers, and the values of stand-ins mean nothing. */
    claret_generator *spare;
    CLR_TRY(claret_generator_create(&spare, CLARET_PHILOX, 0));
    options->unchecked = true;
    claret_status status =
        claret_random_draw(out, s->queue, spare, c->distribution, parameters, options);
    claret_generator_release(spare);
    return status;
}

static claret_status build_draw(clr_term *out, clr_call *c)
{
    size_t count = c->distribution_parameters;
    claret_value parameters[CLR_MOST_DISTRIBUTION_PARAMETERS] = {0};
    for (size_t k = 0; k < count; k++)
        CLR_TRY(clr_argument_operand(&parameters[k], c, k));
    if (c->distribution == CLARET_RANDOM_INTEGERS && !parameters[1].kind) {
        parameters[1] = parameters[0];
        parameters[0] = claret_value_int(0);
    }
    int64_t dims[CLARET_MAX_DIMS];
    claret_draw_options options = {.size = sizeof options};
    if (c->args[count].kind != CLR_TERM_NONE)
        CLR_TRY(clr_argument_integers(&options.shape, dims, c, count));
    CLR_TRY(clr_argument_dtype(&options.dtype, c, count + 1));
    CLR_TRY(clr_argument_flag(&options.endpoint, c, count + 2));
    claret_array *result;
    return clr_script_keep_result(&out->node, c->script, &result,
                                  draw(&result, c, (claret_values){count, parameters}, &options));
}

static void describe(clr_function *out, clr_call *c, claret_distribution distribution, size_t count,
                     clr_call_style style)
{
    const clr_distribution_parameter *parameters = clr_distribution_at(distribution)->parameters;
    *out = (clr_function){.build = build_draw, .style = style};
    out->positional = count + (style == CLR_TAKES_EXTENTS ? 1 : 2);
    for (size_t k = 0; k < count; k++)
        out->parameters[k] = parameters[k].name;
    out->parameters[count] = "size";
    out->parameters[count + 1] = "dtype";
    if (distribution == CLARET_RANDOM_INTEGERS) {
        out->parameters[out->positional++] = "endpoint";
        out->required = 1;
    }
    c->distribution = distribution;
    c->distribution_parameters = count;
}

bool clr_find_draw(clr_function *out, clr_call *c)
{
    const clr_distribution_row *row;
    for (claret_distribution i = 1; (row = clr_distribution_at(i)); i++)
        if (clr_token_is(c->name, row->name))
            describe(out, c, i, strlen(row->types) - 1, CLR_TAKES_TUPLE);
    for (size_t i = 0; i < CLR_COUNT(other_names); i++)
        if (clr_token_is(c->name, other_names[i].name))
            describe(out, c, other_names[i].distribution, other_names[i].parameters,
                     other_names[i].style);
    return c->distribution != 0;
}

bool clr_is_draw(const clr_token *name, bool is_bare)
{
    /* These are better known as functions that are not random. */
    if (is_bare && clr_token_is_among(name, CLR_WORDS("beta", "f", "gamma", "power"))) return false;
    return clr_find_draw(&(clr_function){0}, &(clr_call){.name = name});
}
