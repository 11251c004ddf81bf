/* Ordering the queues that share a block: a read follows the last write, and a write follows all
 * earlier uses. */
#include "runtime/usage.h"

#include "base/alloc.h"

static clr_use *find_use(const clr_usage *usage, const clr_timeline *timeline)
{
    for (size_t i = 0; i < usage->count; i++)
        if (usage->uses[i].timeline == timeline) return &usage->uses[i];
    return NULL;
}

static void drop_use(clr_usage *usage, size_t index)
{
    clr_timeline_release(usage->uses[index].timeline);
    usage->uses[index] = usage->uses[--usage->count];
}

void clr_usage_end_external(clr_usage *usage)
{
    for (size_t i = 0; usage->external && i < usage->count; i++) {
        clr_use *use = &usage->uses[i];
        use->last = use->last_write = clr_timeline_count(use->timeline);
    }
    usage->external = false;
}

claret_status clr_usage_prepare(clr_usage *usage, clr_timeline *timeline, bool write)
{
    clr_usage_end_external(usage);
    bool has_entry = find_use(usage, timeline) != NULL;
    for (size_t i = 0; i < usage->count; i++) {
        const clr_use *use = &usage->uses[i];
        bool ordered = use->timeline == timeline ? !timeline->out_of_order : has_entry && !write;
        if (!ordered && use->timeline->completed < (write ? use->last : use->last_write))
            CLR_TRY(clr_timeline_follow(timeline, use->timeline));
    }
    if (has_entry) return CLARET_OK;
    /* Queues come and go, and a constant that they all read must not collect them. */
    for (size_t i = usage->count; usage->count == usage->capacity && i-- > 0;)
        if (clr_timeline_poll(usage->uses[i].timeline, usage->uses[i].last)) drop_use(usage, i);
    return clr_reserve(&usage->uses, &usage->capacity, usage->count + 1, sizeof(clr_use));
}

void clr_usage_record(clr_usage *usage, clr_timeline *timeline, uint64_t number, bool write)
{
    for (size_t i = usage->count; write && i-- > 0;)
        if (usage->uses[i].timeline != timeline) drop_use(usage, i);
    clr_use *use = find_use(usage, timeline);
    if (!use) {
        clr_refs_add(&timeline->refs);
        use = &usage->uses[usage->count++];
        *use = (clr_use){.timeline = timeline};
    }
    clr_use_record(use, number, write);
}

clr_failure *clr_usage_untold_failure(const clr_usage *usage, uint64_t thread)
{
    clr_failure *failure = usage->failure;
    return failure && !clr_failure_is_known_to(failure, thread) ? failure : NULL;
}

void clr_usage_set_failure(clr_usage *usage, clr_failure *failure)
{
    clr_failure *old = usage->failure, *kept = NULL;
    if (failure == old) return;
    clr_failure_keep_first(&kept, failure);
    usage->failure = kept;
    clr_failure_release(old);
}

bool clr_usage_is_idle(const clr_usage *usage)
{
    for (size_t i = 0; i < usage->count; i++)
        if (usage->uses[i].timeline->completed < usage->uses[i].last) return false;
    return !usage->external;
}

bool clr_usage_is_free_for(const clr_usage *usage, const clr_timeline *timeline)
{
    for (size_t i = 0; i < usage->count; i++) {
        const clr_use *use = &usage->uses[i];
        if (use->timeline != timeline && !clr_timeline_poll(use->timeline, use->last)) return false;
    }
    return true;
}

void clr_usage_free(clr_usage *usage)
{
    for (size_t i = 0; i < usage->count; i++) {
        clr_timeline *timeline = usage->uses[i].timeline;
        clr_timeline_flush_to(timeline, usage->uses[i].last);
        clr_timeline_release(timeline);
    }
    clr_failure_release(usage->failure);
    free(usage->uses);
    *usage = (clr_usage){0};
}
