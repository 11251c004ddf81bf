/* What the kernels of blocked factorisations share. A whole group of TEAM work-items, which is one
 * on a CPU, works on a panel of up to PANEL columns, or on a tile beside it. */

#define SPACE local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define SYNC_GLOBAL() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define PITCH (PANEL + 1)
#define PANEL_KERNEL kernel __attribute__((reqd_work_group_size(TEAM, 1, 1))) void

/* These need `member` in scope. The second shares `lines` lines, of `length` places up to PANEL,
 * so that neighbours take neighbouring places. */
#define SHARED_FOR(i, first, end) for (int i = (first) + member; i < (end); i += TEAM)
#define SHARED_PLACES(line, place, lines, length)                                                  \
    for (int at_ = member, line, place; line = at_ / PANEL, place = at_ % PANEL, line < (lines);   \
         at_ += TEAM)                                                                              \
        if (place < (length))

typedef struct {
    long lines, groups;
    int n, first, width, rows_above;
} Step;

INLINE long own_matrix(Step step)
{
    return (long)get_group_id(0) / step.groups;
}

/* The group's place among those of its matrix. */
INLINE long own_part(Step step)
{
    return (long)get_group_id(0) % step.groups;
}
