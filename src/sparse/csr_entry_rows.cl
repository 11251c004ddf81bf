/* Gives the row of each entry. */

KERNEL csr_entry_rows(ARRAY(Index, entry_rows), ARRAY(const Index, indptr), long rows,
                      long entry_count)
{
    OPEN(Index, entry_rows);
    OPEN(const Index, indptr);
    Index row = 0;
    EACH_PLACE (k, entry_count)
        entry_rows[k] = row = next_row(indptr, row, rows, k);
}
