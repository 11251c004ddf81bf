/* A model is a source that is written in terms of `real`. It is built for each precision and device
 * when that is first asked for. */
#include "base/alloc.h"
#include "base/options.h"
#include "kernel/program.h"

enum { MOST_KEPT = 32 };

struct claret_model {
    clr_refs refs;
    clr_translation_unit unit;
    pthread_mutex_t lock; /* is held while building, so that two threads do not build the same */
    clr_lru programs;
};

static claret_status create(claret_model **out, const char *text, const char *path,
                            const claret_program_options *options)
{
    claret_program_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (given.real)
        return clr_fail(CLARET_ERROR_VALUE,
                        "a model's precision is chosen by claret_model_program");
    claret_model *model = clr_alloc_zeroed(1, sizeof *model);
    if (!model) return CLARET_ERROR_MEMORY;
    atomic_init(&model->refs, 1);
    pthread_mutex_init(&model->lock, NULL);
    clr_lru_init(&model->programs);
    claret_status status = clr_translation_unit_read(&model->unit, text, path, &given);
    if (status)
        claret_model_release(model);
    else
        *out = model;
    return status;
}

claret_status claret_model_from_text(claret_model **out, const char *text,
                                     const claret_program_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(text);
    return create(out, text, NULL, options);
}

claret_status claret_model_from_file(claret_model **out, const char *path,
                                     const claret_program_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(path);
    return create(out, NULL, path, options);
}

claret_model *claret_model_retain(claret_model *model)
{
    if (model) clr_refs_add(&model->refs);
    return model;
}

void claret_model_release(claret_model *model)
{
    if (!model || !clr_refs_drop(&model->refs)) return;
    clr_lru_free(&model->programs);
    clr_translation_unit_free(&model->unit);
    pthread_mutex_destroy(&model->lock);
    free(model);
}

static claret_status find_or_build(claret_program **out, claret_model *model, claret_queue *queue,
                                   claret_dtype real)
{
    /* A program keeps its context alive, so no other context can get that address. */
    uintptr_t parts[] = {(uintptr_t)queue->context, (uintptr_t)queue->device, (uintptr_t)real};
    clr_hash key = clr_hash_bytes(parts, sizeof parts);
    if ((*out = (claret_program *)clr_lru_find(&model->programs, key))) return CLARET_OK;
    clr_translation_unit unit;
    claret_status status =
        clr_translation_unit_in_precision(&unit, &model->unit, queue->device, real);
    if (status) {
        clr_translation_unit_free(&unit);
        return status;
    }
    CLR_TRY(clr_program_from_unit(out, queue, &unit));
    *out = (claret_program *)clr_lru_keep(&model->programs, key, &(*out)->cached, MOST_KEPT);
    return CLARET_OK;
}

claret_status claret_model_program(claret_program **out, claret_model *model, claret_queue *queue,
                                   claret_dtype real)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(model);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    pthread_mutex_lock(&model->lock);
    claret_status status = find_or_build(out, model, queue, real);
    pthread_mutex_unlock(&model->lock);
    return status;
}
