/* Checks a matrix's index arrays, and measures its rows. Each group reports what it has found. */

/* These are as in structure.c. */
#define BAD_INDPTR 1
#define BAD_INDEX 2
#define NOT_CANONICAL 4
typedef struct {
    long faults, longest_row, entry_count;
} Findings;

KERNEL csr_survey(ARRAY(Findings, findings), ARRAY(const Index, indices),
                  ARRAY(const Index, indptr), long rows, long columns, long room)
{
    local int group_faults, group_longest;
    OPEN(Findings, findings);
    OPEN(const Index, indices);
    OPEN(const Index, indptr);
    if (SELF == 0) group_faults = group_longest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    int faults = indptr[0] ? BAD_INDPTR : 0;
    Place longest = 0;
    EACH_PLACE (row, rows) {
        if (indptr[row + 1] < indptr[row]) faults |= BAD_INDPTR;
        longest = max(longest, (Place)indptr[row + 1] - (Place)indptr[row]);
    }
    long count = clamp((long)indptr[rows], 0L, room);
    Index row = 0;
    EACH_PLACE (k, count) {
        Index column = indices[k];
        if (column < 0 || column >= columns) faults |= BAD_INDEX;
        if (!k || column > indices[k - 1] || faults) continue;
        /* Only a row's first column may fail to rise. */
        row = next_row(indptr, row, rows, k);
        if (indptr[row] != k) faults |= NOT_CANONICAL;
    }
    atomic_or(&group_faults, faults);
    atomic_max(&group_longest, (int)min(longest, (Place)INT_MAX));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SELF == 0) {
        Findings found = {group_faults, group_longest, indptr[rows]};
        findings[get_group_id(0)] = found;
    }
}
