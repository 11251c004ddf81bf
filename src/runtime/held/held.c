/* Taking a command into the graph of held commands, and out again. */
#include "runtime/held/held.h"

#include "base/alloc.h"

#include <utlist.h>

/* A visit to all that a command waits for. */
typedef struct blocker_walk {
    clr_held *held; /* if set, it is linked to each blocker */
    uint64_t mark;
    size_t count, marked;
} blocker_walk;

static void visit_blocker(blocker_walk *w, claret_event *blocker, bool passes_failure)
{
    if (w->held) {
        clr_edge *edge = &w->held->edges[w->count];
        *edge = (clr_edge){.dependent = w->held, .passes_failure = passes_failure};
        DL_APPEND(blocker->dependents, edge);
    }
    w->count++;
    w->marked += blocker->mark == w->mark;
}

/* This goes back to the last marker, which stands for the commands before it. */
static void visit_all_earlier(blocker_walk *w, const clr_timeline *timeline)
{
    for (const clr_held *held = timeline->held->prev;; held = held->prev) {
        visit_blocker(w, held->event, false);
        if (held == timeline->held || held->command.kind >= CLR_MARKER) return;
    }
}

static void visit_queue(blocker_walk *w, const clr_timeline *timeline, const clr_command *command)
{
    if (!timeline->held) return;
    if (!timeline->out_of_order)
        visit_blocker(w, timeline->held->prev->event, false);
    else if (command->kind >= CLR_MARKER)
        visit_all_earlier(w, timeline);
    else if (timeline->held_barrier)
        visit_blocker(w, timeline->held_barrier->event, false);
}

/* A read follows the last write. A write also follows the reads since then. */
static void visit_memory(blocker_walk *w, const clr_resource *root, bool write)
{
    if (root->held_write) visit_blocker(w, root->held_write->event, false);
    const clr_held_access *read = root->held_write ? root->held_write->next : root->held;
    for (; write && read; read = read->next)
        visit_blocker(w, read->event, false);
}

static blocker_walk visit_blockers(blocker_walk w, const claret_queue *queue,
                                   const clr_command *command)
{
    for (size_t i = 0; i < command->after.count; i++)
        if (clr_event_is_pending(command->after.items[i]))
            visit_blocker(&w, command->after.items[i], true);
    if (!queue->context->held_commands) return w;
    visit_queue(&w, queue->timeline, command);
    for (size_t i = 0; i < command->access_count; i++)
        visit_memory(&w, command->accesses[i].resource->root, command->accesses[i].write);
    return w;
}

bool clr_must_hold(const claret_queue *queue, const clr_command *command)
{
    if (command->at_once) return false;
    if (!command->after.count && !queue->context->held_commands) return command->host != NULL;
    for (size_t i = 0; i < command->after.count; i++)
        if (command->after.items[i]->failure) return true; /* It is held, and then skipped. */
    return command->host || visit_blockers((blocker_walk){0}, queue, command).count > 0;
}

bool clr_follows_mark(const claret_queue *queue, const clr_command *command, uint64_t mark)
{
    return visit_blockers((blocker_walk){.mark = mark}, queue, command).marked > 0;
}

static void *carve(char **room, size_t count, size_t size)
{
    void *start = *room;
    *room += count * size;
    return start;
}

static bool copy_details(clr_held *held, void *room)
{
    clr_command *command = &held->command;
    if (command->wait) return true;
    if (command->details_size)
        command->details = memcpy(room, command->details, command->details_size);
    if (!command->copy) return true;
    command->details = command->copy(command->details);
    held->owns_details = command->details != NULL;
    return held->owns_details;
}

/* A user event is left out of the wait list: its end arrives by an edge, and a reference would hide
 * that the caller has let go of it. */
static void keep_lists(clr_held *held, clr_access *accesses, claret_event **after)
{
    clr_command *command = &held->command;
    for (size_t i = 0; i < command->access_count; i++) {
        accesses[i] = command->accesses[i];
        clr_refs_add(&accesses[i].resource->refs);
    }
    size_t kept = 0;
    for (size_t i = 0; i < command->after.count; i++) {
        claret_event *event = command->after.items[i];
        clr_failure_keep_first(&held->failure, event->failure);
        if (!event->is_user) after[kept++] = claret_event_retain(event);
    }
    command->accesses = accesses;
    command->after = (claret_events){kept, after};
}

static void link_held(clr_held *held)
{
    clr_timeline *timeline = held->queue->timeline;
    held->queue->context->held_commands++;
    DL_APPEND(timeline->held, held);
    if (held->failure) clr_unreported_expect(&timeline->unreported, held->failure);
    if (held->command.kind == CLR_BARRIER) timeline->held_barrier = held;
    for (size_t i = 0; i < held->command.access_count; i++) {
        clr_resource *root = held->command.accesses[i].resource->root;
        clr_held_access *link = &held->links[i];
        *link = (clr_held_access){.event = held->event, .write = held->command.accesses[i].write};
        DL_APPEND(root->held, link);
        if (link->write) root->held_write = link;
    }
}

claret_status clr_hold(clr_held **unblocked, claret_queue *queue, const clr_command *command,
                       claret_event *event)
{
    size_t blockers = visit_blockers((blocker_walk){0}, queue, command).count;
    size_t accesses = command->access_count;
    char *room = clr_alloc_zeroed(1, sizeof(clr_held) + blockers * sizeof(clr_edge) +
                                         accesses * (sizeof(clr_held_access) + sizeof(clr_access)) +
                                         command->after.count * sizeof(claret_event *) +
                                         command->details_size);
    if (!room) return CLARET_ERROR_MEMORY;
    clr_held *held = carve(&room, 1, sizeof *held);
    held->command = *command;
    held->command.thread = clr_this_thread();
    held->edges = carve(&room, blockers, sizeof(clr_edge));
    held->links = carve(&room, accesses, sizeof(clr_held_access));
    clr_access *own_accesses = carve(&room, accesses, sizeof(clr_access));
    claret_event **own_after = carve(&room, command->after.count, sizeof(claret_event *));
    if (!copy_details(held, room)) {
        free(held);
        return CLARET_ERROR_MEMORY;
    }
    held->queue = claret_queue_retain(queue);
    held->event = claret_event_retain(event);
    held->blockers = visit_blockers((blocker_walk){.held = held}, queue, command).count;
    keep_lists(held, own_accesses, own_after);
    link_held(held);
    *unblocked = blockers ? NULL : held;
    return CLARET_OK;
}

void clr_held_unlink(clr_held *held)
{
    clr_timeline *timeline = held->queue->timeline;
    held->queue->context->held_commands--;
    DL_DELETE(timeline->held, held);
    if (timeline->held_barrier == held) timeline->held_barrier = NULL;
    for (size_t i = 0; i < held->command.access_count; i++) {
        clr_resource *root = held->command.accesses[i].resource->root;
        clr_held_access *link = &held->links[i];
        DL_DELETE(root->held, link);
        if (root->held_write == link) root->held_write = NULL;
        if (link->write && held->failure) clr_usage_set_failure(root->usage, held->failure);
    }
}

void clr_held_free(clr_held *held)
{
    const clr_command *command = &held->command;
    if (held->owns_details) command->drop((void *)command->details);
    for (size_t i = 0; i < command->access_count; i++)
        clr_resource_release(command->accesses[i].resource);
    for (size_t i = 0; i < command->after.count; i++)
        claret_event_release(command->after.items[i]);
    clr_failure_release(held->failure);
    claret_event_release(held->event);
    claret_queue_release(held->queue);
    free(held);
}
