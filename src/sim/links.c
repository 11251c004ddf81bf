/* A link ties a name in a plan's step to a fixed value, a table's column or a name of the
 * workspace. This makes links, and has the slow part of following them. */
#include "base/alloc.h"
#include "base/text.h"
#include "kernel/kernel.h"
#include "patterns/map.h"
#include "sim/plan.h"

typedef struct span {
    const char *text;
    size_t length;
} span;

static span trimmed(const char *text, size_t length)
{
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    return (span){text, length};
}

static bool spells(span name, const char *text)
{
    return strlen(text) == name.length && memcmp(text, name.text, name.length) == 0;
}

static claret_status add_link(clr_link **out, clr_plan_step *step, span name)
{
    CLR_TRY(clr_reserve(&step->links, &step->link_capacity, step->link_count + 1, sizeof **out));
    *out = &step->links[step->link_count++];
    **out = (clr_link){.name = clr_strndup(name.text, name.length)};
    return (*out)->name ? CLARET_OK : CLARET_ERROR_MEMORY;
}

/* Points the link at "NAME" or at "TABLE.NAME". */
static claret_status aim(clr_link *link, const clr_step_draft *draft, span target)
{
    const char *dot = memchr(target.text, '.', target.length);
    span head = {target.text, dot ? (size_t)(dot - target.text) : target.length};
    span key = dot ? (span){dot + 1, target.length - head.length - 1} : head;
    if (!clr_is_identifier(head.text, head.length) || !clr_is_identifier(key.text, key.length))
        return clr_fail(CLARET_ERROR_VALUE, "\"%.*s\" is neither NAME nor TABLE.NAME",
                        (int)CLR_MIN(target.length, 80), target.text);
    if (!(link->key = clr_strndup(key.text, key.length))) return CLARET_ERROR_MEMORY;
    link->owner = draft->step->table;
    return clr_slot_get(dot ? &link->owner : &link->slot, draft->plan->workspace, head.text,
                        head.length);
}

static span left_of(const char *binding)
{
    return trimmed(binding, strcspn(binding, "="));
}

claret_status clr_link_argument(clr_step_draft *draft, const char *name, size_t length)
{
    const claret_step_options *options = &draft->options;
    clr_link *link;
    CLR_TRY(add_link(&link, draft->step, (span){name, length}));
    draft->step->arg_count++;
    const claret_value *fixed = clr_find_arg(options->args, link->name);
    if (fixed) return clr_value_keep(&link->value, fixed);
    for (size_t i = 0; i < options->bind.count; i++) {
        if (!spells(left_of(options->bind.items[i]), link->name)) continue;
        const char *target = strchr(options->bind.items[i], '=') + 1;
        link->is_renamed = true;
        return aim(link, draft, trimmed(target, strlen(target)));
    }
    return aim(link, draft, (span){name, length});
}

claret_status clr_link_extra(clr_step_draft *draft, const char *text, size_t length)
{
    enum { MOST_DIGITS = 18 };
    span extent = trimmed(text, length);
    clr_link *link;
    CLR_TRY(add_link(&link, draft->step, extent));
    if (!extent.length || extent.length > MOST_DIGITS ||
        strspn(link->name, "0123456789") != extent.length)
        return aim(link, draft, extent);
    link->value = claret_value_int(strtoll(link->name, NULL, 10));
    return CLARET_OK;
}

static span given_name(const claret_step_options *options, size_t index)
{
    if (index >= options->args.count)
        return left_of(options->bind.items[index - options->args.count]);
    return (span){options->args.items[index].name, strlen(options->args.items[index].name)};
}

claret_status clr_check_all_linked(const clr_step_draft *draft)
{
    const clr_plan_step *step = draft->step;
    for (size_t i = 0; i < draft->options.args.count + draft->options.bind.count; i++) {
        span name = given_name(&draft->options, i);
        size_t at = 0;
        while (at < step->arg_count && !spells(name, step->links[at].name))
            at++;
        if (at == step->arg_count)
            return clr_fail(CLARET_ERROR_NAME, "it is given %.*s, and has no use for that name",
                            (int)CLR_MIN(name.length, 80), name.text);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (spells(given_name(&draft->options, earlier), step->links[at].name))
                return clr_fail(CLARET_ERROR_NAME, "%s is given twice", step->links[at].name);
    }
    return CLARET_OK;
}

void clr_link_free(clr_link *link)
{
    if (!link->key) clr_value_drop(&link->value);
    free(link->name);
    free(link->key);
}

claret_status clr_fail_link(const clr_link *link)
{
    const clr_slot *owner = link->owner;
    if (owner && !owner->table) return clr_fail_no_table(owner->name, strlen(owner->name));
    if (!owner || (link->slot && link->slot->follower))
        return clr_fail_no_value(link->slot, link->key);
    clr_particles_fail_name(owner->table, link->key);
    clr_error_prefix("in %s, ", owner->name);
    if (link->slot) clr_error_prefix("the workspace has nothing named %s, and ", link->key);
    return CLARET_ERROR_NAME;
}

static claret_status promise_cells(claret_value *out, const clr_link *link, const clr_pass *pass)
{
    const claret_table *table = link->owner->table;
    for (int i = 0; i < CLR_CELL_ARRAYS; i++) {
        if (strcmp(link->key, clr_cell_names[i]) != 0) continue;
        int64_t length = i < CLR_CELL_COUNTS ? table->columns.length
                                             : (int64_t)table->grid.count + (i == CLR_CELL_OFFSETS);
        /* A slot for each link, under a name that no text can spell. */
        clr_slot *slot;
        CLR_TRY(clr_slot_get(&slot, pass->promised, (const char *)&link, sizeof(clr_link *)));
        claret_array *zeros;
        if (!slot->value.kind) {
            CLR_TRY(clr_allocate_zeroed(&zeros, table->queue, CLARET_U32,
                                        (claret_shape){i != CLR_OUTSIDE, &length}));
            slot->value = claret_value_array(zeros);
        }
        *out = slot->value;
    }
    return CLARET_OK;
}

static claret_status fail_two_meanings(const clr_link *link)
{
    const char *table = link->owner->name, *key = link->key;
    if (link->other_meaning)
        return clr_fail(CLARET_ERROR_NAME,
                        "%s is both a column of %s and %s; for the column, bind %s to %s.%s", key,
                        table, link->other_meaning, link->name, table, key);
    return clr_fail(
        CLARET_ERROR_NAME,
        "%s has a meaning both in table %s and in the workspace; rename one, or bind %s "
        "to %s.%s",
        key, table, link->name, table, key);
}

claret_status clr_link_foresee(claret_value *out, clr_link *link, const clr_pass *pass)
{
    const clr_slot *slot = link->slot;
    if (slot && pass->promised) {
        const clr_slot *promised = clr_slot_find(pass->promised, link->key, strlen(link->key));
        if (promised) slot = promised;
    }
    *out = slot && !clr_slot_lacks_rows(slot) ? clr_slot_value(slot) : (claret_value){0};
    if (clr_link_is_settled(link)) {
        if (slot && (out->kind || link->other_meaning)) return fail_two_meanings(link);
        *out = link->value;
    } else if (pass->promised && link->owner && link->owner->table &&
               link->owner->is_promised_cells) {
        return promise_cells(out, link, pass);
    }
    if (out->kind != CLARET_VALUE_ARRAY || !out->as.array->buffer->root->resource.is_retired)
        return CLARET_OK;
    clr_fail_retired();
    clr_error_prefix("%s: ", link->name);
    return CLARET_ERROR_VALUE;
}

claret_status clr_pass_set(const clr_pass *pass, clr_slot *slot, claret_value value)
{
    if (slot->table)
        return clr_fail(CLARET_ERROR_NAME, "%s is a table, and cannot take a result", slot->name);
    if (pass->promised)
        CLR_TRY(clr_slot_get(&slot, pass->promised, slot->name, strlen(slot->name)));
    return clr_slot_set(slot, value);
}
