/* Chooses between a kernel and LAPACK, and hands the results of either to the caller. */
#include "linalg/spectra/common.h"

claret_status clr_prefers_kernel(bool *out, const clr_work *work, const clr_stack *stack,
                                 const clr_small_job *job)
{
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_MATRICES));
    *out = !clr_is_empty_stack(stack) && clr_longer_side(stack) <= CLR_SMALL_LARGEST &&
           clr_small_fits(job, &tuning) && !clr_stack_suits_lapack(stack, &tuning, true);
    return CLARET_OK;
}

void clr_host_result(claret_array **result, clr_work *work, const clr_stack *stack)
{
    if (!result || work->status) return;
    claret_array *given = *result;
    claret_dtype real = clr_real_dtype(stack->result);
    *result =
        clr_steps_copy(work, given, clr_is_complex(given->dtype) ? clr_complex_dtype(real) : real);
    clr_steps_drop(work, given);
}

void clr_outputs_clear(clr_outputs outputs)
{
    for (size_t i = 0; i < CLR_COUNT(outputs.items); i++)
        if (outputs.items[i]) *outputs.items[i] = NULL;
}

claret_status clr_outputs_give(clr_outputs outputs, clr_work *work, claret_status status)
{
    if (status) clr_outputs_clear(outputs);
    for (size_t i = 0; !status && i < CLR_COUNT(outputs.items); i++)
        if (outputs.items[i]) claret_array_retain(*outputs.items[i]);
    return clr_work_end(work, status);
}
