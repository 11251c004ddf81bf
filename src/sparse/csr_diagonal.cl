/* Finds a diagonal of a canonical matrix, by a binary search in each row. */

KERNEL csr_diagonal(ARRAY(Entry, diagonal), ARRAY(const Entry, data), ARRAY(const Index, indices),
                    ARRAY(const Index, indptr), long length, long first_row, long first_column,
                    long entry_count)
{
    OPEN(Entry, diagonal);
    OPEN(const Entry, data);
    OPEN(const Index, indices);
    OPEN(const Index, indptr);
    EACH_PLACE (i, length) {
        Place end = min((Place)indptr[first_row + i + 1], (Place)entry_count);
        Place low = indptr[first_row + i], high = end;
        while (low < high) {
            Place middle = low + (high - low) / 2;
            if (indices[middle] < first_column + i)
                low = middle + 1;
            else
                high = middle;
        }
        diagonal[i] = low < end && indices[low] == first_column + i ? data[low] : (Entry)0;
    }
}
