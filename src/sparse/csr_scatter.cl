/* Writes the entries of a matrix without repeats into a dense one. */

KERNEL csr_scatter(ARRAY(Entry, dense), ARRAY(const Entry, data), ARRAY(const Index, indices),
                   ARRAY(const Index, indptr), long rows, long columns, long entry_count)
{
    OPEN(Entry, dense);
    OPEN(const Entry, data);
    OPEN(const Index, indices);
    OPEN(const Index, indptr);
    Index row = 0;
    EACH_PLACE (k, entry_count) {
        row = next_row(indptr, row, rows, k);
        dense[row * columns + column_within(indices[k], columns)] = data[k];
    }
}
