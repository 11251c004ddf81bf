/* Keeps schedules by their batch's structure, and builds the kernels that a new one lacks.
 *
 * Code that never repeats would spend its time compiling. So a fused kernel is on trial until it
 * has been launched twice, and while a dozen are, new small work is fused only when it recurs,
 * unless the caller wrote it as one expression. */
#include "base/alloc.h"
#include "graph/schedule.h"
#include "program/launch/group_limit.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_SCHEDULES = 512,
    MOST_ON_TRIAL = 12,
    REMEMBERED_REFUSALS = 4096,
    SMALL_WORK_BYTES = 64 << 20,
    LAUNCHES_TO_PROVE = 2,
};

typedef struct schedule_cache {
    clr_attachment attachment;
    clr_lru lru;
} schedule_cache;

static atomic_int kernels_on_trial;
/* The keys of kernels that were not built, by a part of the key. A collision only delays one. */
static _Atomic uint64_t refusals[REMEMBERED_REFUSALS];

static void destroy_cache(clr_attachment *attachment)
{
    clr_lru_free(&((schedule_cache *)attachment)->lru);
    free(attachment);
}

static clr_lru *schedules_of(claret_context *context)
{
    clr_attachment *existing = context->schedules;
    if (existing) return &((schedule_cache *)existing)->lru;
    schedule_cache *cache = clr_alloc_zeroed(1, sizeof *cache);
    if (!cache) return NULL;
    cache->attachment.destroy = destroy_cache;
    clr_lru_init(&cache->lru);
    if (atomic_compare_exchange_strong(&context->schedules, &existing, &cache->attachment))
        return &cache->lru;
    destroy_cache(&cache->attachment);
    return &((schedule_cache *)existing)->lru;
}

void clr_note_kernel_used(clr_kernel *kernel)
{
    if (kernel->launches_to_prove > 0 && --kernel->launches_to_prove == 0) kernels_on_trial--;
}

static bool is_missing(const clr_draft *draft, size_t index)
{
    const clr_scheduled_launch *launch = &draft->schedule->launches[index];
    return launch->kind == CLR_FUSED_LAUNCH && !launch->kernel;
}

static bool comes_earlier(const clr_draft *draft, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (!memcmp(&draft->kernels[i].key, &draft->kernels[index].key, sizeof(clr_hash)))
            return true;
    return false;
}

/* Returns whether any is missing. */
static bool find_kernels(const clr_draft *draft, const claret_queue *queue)
{
    bool any = false;
    for (size_t i = 0; i < draft->schedule->launch_count; i++) {
        if (is_missing(draft, i))
            draft->schedule->launches[i].kernel = (clr_kernel *)clr_memory_cache_find(
                queue->context, queue->device, draft->kernels[i].key);
        any |= is_missing(draft, i);
    }
    return any;
}

static bool is_worth_building(const clr_draft *draft)
{
    size_t statements = draft->planner.batch->count;
    if (statements == 1 || draft->planner.varies || draft->planner.batch->has_trees ||
        kernels_on_trial < MOST_ON_TRIAL)
        return true;
    uint64_t bytes = 0;
    for (size_t i = 0; i < draft->planner.batch->buffer_count; i++)
        bytes += draft->planner.batch->buffers[i].bytes;
    bool all_recur = true, any_repeats = false;
    for (size_t i = 0; i < draft->schedule->launch_count; i++) {
        if (!is_missing(draft, i)) continue;
        clr_hash key = draft->kernels[i].key;
        any_repeats |= comes_earlier(draft, i);
        all_recur &= atomic_exchange(&refusals[key.high % REMEMBERED_REFUSALS], key.low) == key.low;
    }
    return all_recur || any_repeats || bytes > SMALL_WORK_BYTES;
}

typedef char entry_name[24];

static const char *entry_of(entry_name out, const clr_kernel_text *kernel)
{
    snprintf(out, sizeof(entry_name), "fused%016" PRIx64, kernel->key.low);
    return out;
}

static claret_status build_missing(clr_build **out, const clr_draft *draft,
                                   const claret_queue *queue)
{
    clr_text text = {0};
    clr_write_support(&text, &draft->support, &draft->planner.tuning);
    for (size_t i = 0; i < draft->schedule->launch_count; i++) {
        if (!is_missing(draft, i) || comes_earlier(draft, i)) continue;
        clr_text_printf(&text, "\n#define KERNEL_NAME %s\n",
                        entry_of((entry_name){0}, &draft->kernels[i]));
        clr_text_add(&text, draft->kernels[i].text.data);
    }
    claret_status status = clr_text_status(&text);
    if (!status)
        status = clr_build_source(
            out, queue->context, queue->device,
            &(clr_source){.text = text.data, .options = clr_own_flags(queue->device)});
    clr_text_free(&text);
    return status;
}

static claret_status create_kernel(const clr_draft *draft, size_t index, clr_build *build,
                                   const claret_queue *queue)
{
    const clr_kernel_text *text = &draft->kernels[index];
    clr_kernel *kernel;
    CLR_TRY(clr_kernel_create(&kernel, build, entry_of((entry_name){0}, text), text->name.data));
    if (draft->planner.batch->count > 1 && !draft->planner.varies) {
        kernel->launches_to_prove = LAUNCHES_TO_PROVE;
        kernels_on_trial++;
    }
    kernel = (clr_kernel *)clr_memory_cache_keep(queue->context, queue->device, text->key,
                                                 (clr_cached *)kernel);
    for (size_t i = index; i < draft->schedule->launch_count; i++) {
        if (!is_missing(draft, i) ||
            memcmp(&draft->kernels[i].key, &text->key, sizeof(clr_hash)) != 0)
            continue;
        clr_refs_add(&kernel->cached.refs);
        draft->schedule->launches[i].kernel = kernel;
    }
    clr_kernel_release(kernel);
    return CLARET_OK;
}

static claret_status check_groups(const clr_schedule *schedule)
{
    for (size_t i = 0; i < schedule->launch_count; i++) {
        const clr_scheduled_launch *launch = &schedule->launches[i];
        if (launch->kind != CLR_FUSED_LAUNCH) continue;
        claret_status status =
            clr_check_group(launch->kernel, &(clr_grid){.dims = 1, .local = {launch->group}});
        /* A kernel that is refused will never be launched, so its trial ends here. */
        for (int k = 0; status && k < LAUNCHES_TO_PROVE; k++)
            clr_note_kernel_used(launch->kernel);
        CLR_TRY(status);
    }
    return CLARET_OK;
}

static claret_status complete(clr_schedule **out, clr_draft *draft, const claret_queue *queue)
{
    if (find_kernels(draft, queue)) {
        if (!is_worth_building(draft)) return CLARET_OK;
        clr_build *build = NULL;
        claret_status status = build_missing(&build, draft, queue);
        for (size_t i = 0; i < draft->schedule->launch_count && !status; i++)
            if (is_missing(draft, i)) status = create_kernel(draft, i, build, queue);
        clr_build_release(build);
        CLR_TRY(status);
    }
    CLR_TRY(check_groups(draft->schedule));
    *out = draft->schedule;
    draft->schedule = NULL;
    return CLARET_OK;
}

static clr_hash key_of(const claret_queue *queue, const clr_tape *batch,
                       const clr_buffer_traits *traits, const bool *varies)
{
    clr_hash key = clr_hash_bytes(batch->words, batch->word_count * sizeof *batch->words);
    key.low ^= (uintptr_t)queue->device;
    key.high ^= (uint64_t)clr_tuning_changes ^ (uint64_t)queue->trials << 32;
    key = clr_hash_more(key, traits, batch->buffer_count * sizeof *traits);
    key.low ^= (varies != NULL) | queue->timeline->out_of_order << 1;
    return varies ? clr_hash_more(key, varies, batch->number_count) : key;
}

static claret_status make_schedule(clr_schedule **out, const claret_queue *queue,
                                   const clr_tape *batch, const clr_buffer_traits *traits,
                                   const bool *varies)
{
    clr_draft draft;
    claret_status status = clr_draft_create(&draft, queue, batch, traits, varies);
    if (!status) status = complete(out, &draft, queue);
    clr_draft_free(&draft);
    return status;
}

static claret_status make_fitting_schedule(clr_schedule **out, const claret_queue *queue,
                                           const clr_tape *batch, const clr_buffer_traits *traits,
                                           const bool *varies)
{
    CLR_RETURN_FITTED(make_schedule(out, queue, batch, traits, varies));
}

claret_status clr_schedule_get(clr_schedule **out, const claret_queue *queue, const clr_tape *batch,
                               const clr_buffer_traits *traits, const bool *varies)
{
    *out = NULL;
    clr_lru *cache = schedules_of(queue->context);
    if (!cache) return CLARET_ERROR_MEMORY;
    clr_hash key = key_of(queue, batch, traits, varies);
    if ((*out = (clr_schedule *)clr_lru_find(cache, key))) return CLARET_OK;
    claret_status status = make_fitting_schedule(out, queue, batch, traits, varies);
    if (*out)
        *out = (clr_schedule *)clr_lru_keep(cache, key, (clr_cached *)*out,
                                            CLR_MIN(MOST_SCHEDULES, clr_most_cached));
    return status;
}
