/* Finding snippets that ask for their work-item. A pattern gives each work-item any number of
 * elements, so the answer would be wrong in silence. */
#include "base/alloc.h"
#include "kernel/snippets/pattern.h"

/* Definitions usually precede their uses, so this is far more than is ever needed. */
enum { MOST_PASSES = 64 };

/* A function or a macro of the preamble that asks for its work-item, itself or through others. */
typedef struct id_user {
    UT_hash_handle hh;
} id_user;

static bool asks(id_user *id_users, const clr_c_token *token)
{
    if (!clr_c_token_is_name(token) || clr_c_token_in(token - 1, ". ->")) return false;
    if (clr_c_token_in(token, "get_global_id get_local_id get_group_id get_global_size "
                              "get_local_size get_num_groups get_global_linear_id "
                              "get_local_linear_id"))
        return true;
    id_user *found;
    HASH_FIND(hh, id_users, token->start, token->length, found);
    return found != NULL;
}

/* `room` has a place for each of the preamble's tokens. */
static claret_status collect_id_users(id_user **id_users, id_user *room,
                                      const clr_c_tokens *preamble)
{
    const clr_c_token *function = NULL, *macro = NULL;
    int nesting = 0;
    for (const clr_c_token *at = preamble->first; at < preamble->end; at++) {
        if (at->starts_line) macro = clr_c_token_in(at + 1, "define") ? at + 2 : NULL;
        if (!at->in_directive) {
            if (!nesting && clr_c_token_is_name(at) && clr_c_token_in(at + 1, "(")) function = at;
            nesting += clr_c_token_nesting(at);
        }
        const clr_c_token *owner = at->in_directive ? macro : nesting ? function : NULL;
        if (!owner || !clr_c_token_is_name(owner) || !asks(*id_users, at) || asks(*id_users, owner))
            continue;
        id_user *added = &room[owner - preamble->first];
        if (added->hh.tbl) continue;
        HASH_ADD_KEYPTR(hh, *id_users, owner->start, owner->length, added);
        if (!added->hh.tbl) return clr_fail(CLARET_ERROR_MEMORY, "out of host memory");
    }
    return CLARET_OK;
}

static claret_status check_parts(id_user *id_users, const clr_c_tokens *parts)
{
    for (clr_part part = 0; part < CLR_PART_COUNT; part++)
        for (const clr_c_token *at = parts[part].first; at < parts[part].end; at++)
            if (asks(id_users, at))
                return clr_fail(CLARET_ERROR_UNSUPPORTED,
                                "the snippet `%s` asks for its work-item through %.*s, but a "
                                "work-item of a pattern takes many elements; use i and n",
                                clr_part_name(part), (int)CLR_MIN(at->length, 80), at->start);
    return CLARET_OK;
}

claret_status clr_refuse_work_item_calls(const clr_c_tokens *parts, const clr_c_tokens *preamble)
{
    id_user *id_users = NULL,
            *room = clr_alloc_zeroed((size_t)(preamble->end - preamble->first) + 1, sizeof *room);
    if (!room) return CLARET_ERROR_MEMORY;
    claret_status status = CLARET_OK;
    for (size_t pass = 0, known = SIZE_MAX;
         !status && pass < MOST_PASSES && known != HASH_COUNT(id_users); pass++) {
        known = HASH_COUNT(id_users);
        status = collect_id_users(&id_users, room, preamble);
    }
    if (!status) status = check_parts(id_users, parts);
    HASH_CLEAR(hh, id_users);
    free(room);
    return status;
}
