#include "runtime/mapped.h"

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

claret_status clr_mapped_add(clr_mapped *mapped, claret_buffer *buffer)
{
    clr_usage *usage = &buffer->root->block.usage;
    const char *conflict = NULL;
    pthread_mutex_lock(&buffer->context->submit_lock);
    for (const clr_mapped *other = usage->mapped; other; other = other->next)
        if ((other->write || mapped->write) && boxes_overlap(&other->box, &mapped->box))
            conflict = purpose_of(other);
    if (!conflict) DL_APPEND(usage->mapped, mapped);
    pthread_mutex_unlock(&buffer->context->submit_lock);
    if (!conflict) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "cannot map for %s: the range overlaps one that is mapped for %s",
                    purpose_of(mapped), conflict);
}

void clr_mapped_remove(clr_mapped *mapped, claret_buffer *buffer)
{
    pthread_mutex_lock(&buffer->context->submit_lock);
    DL_DELETE(buffer->root->block.usage.mapped, mapped);
    pthread_mutex_unlock(&buffer->context->submit_lock);
}

size_t clr_mapped_count(const claret_buffer *buffer)
{
    clr_box own = {{buffer->origin}, {buffer->bytes, 1, 1}};
    size_t count = 0;
    pthread_mutex_lock(&buffer->context->submit_lock);
    for (const clr_mapped *m = buffer->root->block.usage.mapped; m && buffer->bytes; m = m->next)
        count += !buffer->parent || boxes_overlap(&m->box, &own);
    pthread_mutex_unlock(&buffer->context->submit_lock);
    return count;
}

claret_status clr_check_unmapped(const clr_command *command)
{
    for (size_t i = 0; i < command->access_count; i++) {
        const clr_access *access = &command->accesses[i];
        if (access->write && access->buffer->root->is_retired && !command->unmaps)
            return clr_fail_retired();
        if (command->maps) continue;
        for (const clr_mapped *m = access->buffer->root->block.usage.mapped; m; m = m->next)
            if (m->write || access->write)
                return clr_fail(CLARET_ERROR_VALUE,
                                "cannot %s: it would %s memory that is mapped for %s; unmap first",
                                command->action, access->write ? "write" : "read", purpose_of(m));
    }
    return CLARET_OK;
}

claret_status clr_check_unmapped_early(clr_access access, const char *action)
{
    pthread_mutex_lock(&access.buffer->context->submit_lock);
    claret_status status = clr_check_unmapped(
        &(clr_command){.action = action, .accesses = &access, .access_count = 1});
    pthread_mutex_unlock(&access.buffer->context->submit_lock);
    return status;
}
