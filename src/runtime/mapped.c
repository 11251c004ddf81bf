/* Adding and removing mapped ranges, and checking a command against them. */
#include "runtime/mapped.h"

#include "runtime/deferral.h"

#include <utlist.h>

static bool boxes_overlap(const clr_box *a, const clr_box *b)
{
    for (int axis = 0; axis < 3; axis++)
        if (a->origin[axis] >= b->origin[axis] + b->extent[axis] ||
            b->origin[axis] >= a->origin[axis] + a->extent[axis])
            return false;
    return true;
}

static const char *purpose_of(const clr_mapped *mapped)
{
    return mapped->write ? "writing" : "reading";
}

claret_status clr_mapped_add(clr_mapped *mapped, clr_resource *resource)
{
    const char *conflict = NULL;
    pthread_mutex_lock(&resource->context->submit_lock);
    for (const clr_mapped *other = resource->root->mapped; other; other = other->next)
        if ((other->write || mapped->write) && boxes_overlap(&other->box, &mapped->box))
            conflict = purpose_of(other);
    if (!conflict) DL_APPEND(resource->root->mapped, mapped);
    pthread_mutex_unlock(&resource->context->submit_lock);
    if (!conflict) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "cannot map for %s: the range overlaps one that is mapped for %s",
                    purpose_of(mapped), conflict);
}

void clr_mapped_remove(clr_mapped *mapped, clr_resource *resource)
{
    pthread_mutex_lock(&resource->context->submit_lock);
    DL_DELETE(resource->root->mapped, mapped);
    pthread_mutex_unlock(&resource->context->submit_lock);
}

size_t clr_mapped_count(const clr_resource *resource, const clr_box *within)
{
    size_t count = 0;
    pthread_mutex_lock(&resource->context->submit_lock);
    for (const clr_mapped *m = resource->root->mapped; m; m = m->next)
        count += !within || boxes_overlap(&m->box, within);
    pthread_mutex_unlock(&resource->context->submit_lock);
    return count;
}

claret_status clr_fail_retired(void)
{
    return clr_fail(CLARET_ERROR_VALUE,
                    "the array is an old column that its table has replaced; ask for it again");
}

claret_status clr_check_access_unmapped(const clr_command *command, const clr_access *access)
{
    const clr_resource *root = access->resource->root;
    if (clr_is_replaying) return CLARET_OK;
    if (access->write && root->is_retired && !command->unmaps) return clr_fail_retired();
    if (command->maps) return CLARET_OK;
    for (const clr_mapped *m = root->mapped; m; m = m->next)
        if (m->write || access->write)
            return clr_fail(CLARET_ERROR_VALUE,
                            "cannot %s: it would %s memory that is mapped for %s; unmap first",
                            command->action, access->write ? "write" : "read", purpose_of(m));
    return CLARET_OK;
}

claret_status clr_check_unmapped_early(clr_access access, const char *action)
{
    pthread_mutex_lock(&access.resource->context->submit_lock);
    claret_status status = clr_check_access_unmapped(&(clr_command){.action = action}, &access);
    pthread_mutex_unlock(&access.resource->context->submit_lock);
    return status;
}
