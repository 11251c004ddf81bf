/* Samplers, which say how a kernel addresses and filters an image. */
#include "base/alloc.h"
#include "base/options.h"
#include "memory/image/image.h"

/* In the order of claret_addressing. */
static const cl_addressing_mode modes[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                           CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT,
                                           CL_ADDRESS_NONE};

/* Takes references of its own. */
static claret_status adopt_sampler(claret_sampler **out, cl_sampler id, claret_sampler_info info)
{
    claret_sampler *sampler = *out = clr_alloc(sizeof *sampler);
    if (!sampler) return CLARET_ERROR_MEMORY;
    atomic_init(&sampler->refs, 1);
    clr_cl.RetainSampler(sampler->id = id);
    sampler->info = info;
    claret_context_retain(info.context);
    return CLARET_OK;
}

claret_status claret_sampler_create(claret_sampler **out, claret_context *context,
                                    const claret_sampler_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(context);
    claret_sampler_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    CLR_TRY(clr_check_images(context));
    if ((unsigned)given.addressing >= CLR_COUNT(modes))
        return clr_fail(CLARET_ERROR_VALUE, "%d is not an addressing mode", (int)given.addressing);
    if (!given.normalized &&
        (given.addressing == CLARET_ADDRESS_REPEAT || given.addressing == CLARET_ADDRESS_MIRROR))
        return clr_fail(CLARET_ERROR_VALUE, "a sampler that repeats needs normalized coordinates");
    cl_int code;
    cl_sampler id =
        clr_cl.CreateSampler(context->id, given.normalized, modes[given.addressing],
                             given.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
    CLR_TRY(clr_check(code, "create a sampler"));
    claret_status status = adopt_sampler(
        out, id, (claret_sampler_info){context, given.addressing, given.normalized, given.linear});
    clr_cl.ReleaseSampler(id);
    return status;
}

static claret_status ask_sampler(cl_sampler id, cl_sampler_info key, size_t size, void *value)
{
    return clr_check(clr_cl.GetSamplerInfo(id, key, size, value, NULL), "query the sampler");
}

claret_status claret_sampler_wrap(claret_sampler **out, cl_sampler sampler)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(sampler);
    CLR_TRY(clr_opencl_load());
    cl_context context;
    cl_uint normalized, mode, filter;
    CLR_TRY(ask_sampler(sampler, CL_SAMPLER_CONTEXT, sizeof(cl_context), &context));
    CLR_TRY(ask_sampler(sampler, CL_SAMPLER_NORMALIZED_COORDS, sizeof normalized, &normalized));
    CLR_TRY(ask_sampler(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof mode, &mode));
    CLR_TRY(ask_sampler(sampler, CL_SAMPLER_FILTER_MODE, sizeof filter, &filter));
    claret_sampler_info info = {.normalized = normalized, .linear = filter == CL_FILTER_LINEAR};
    while (info.addressing < CLARET_ADDRESS_NONE && modes[info.addressing] != mode)
        info.addressing++;
    CLR_TRY(claret_context_wrap(&info.context, context));
    claret_status status = adopt_sampler(out, sampler, info);
    claret_context_release(info.context);
    return status;
}

claret_sampler *claret_sampler_retain(claret_sampler *sampler)
{
    if (sampler) clr_refs_add(&sampler->refs);
    return sampler;
}

void claret_sampler_release(claret_sampler *sampler)
{
    if (!sampler || clr_forked || !clr_refs_drop(&sampler->refs)) return;
    clr_cl.ReleaseSampler(sampler->id);
    claret_context_release(sampler->info.context);
    free(sampler);
}

const claret_sampler_info *claret_sampler_describe(const claret_sampler *sampler)
{
    return &sampler->info;
}

cl_sampler claret_sampler_cl(const claret_sampler *sampler)
{
    return sampler->id;
}
