/* One panel of a blocked Cholesky factor, from a matrix that earlier panels have updated. Both are
 * stored by rows. Every group factors the diagonal block, with TILE of the rows below it. */

PANEL_KERNEL cholesky_panel(Step step, global const Scalar *updated, global Scalar *lower,
                            global uint *flag)
{
    local Scalar a[(PANEL + TILE) * PITCH];
    local Real roots[PANEL];
    int member = get_local_id(0), width = step.width, skipped = own_part(step) * TILE;
    int rows = min(step.n - step.first - skipped, width + TILE);
    long matrix = own_matrix(step), n = step.n, corner = (matrix * n + step.first) * n + step.first;

    SHARED_PLACES (i, j, rows, min(i + 1, width))
        a[i * PITCH + j] = updated[corner + (i < width ? i : i + skipped) * n + j];
    SYNC();
    Mask is_indefinite = factor_cholesky(member, a, roots, rows, width);
    if (is_indefinite && member == 0 && !skipped) note_failure(flag, matrix);
    SHARED_PLACES (i, j, rows, width)
        if (i >= width || !skipped)
            lower[corner + (i + skipped) * n + j] = factor_element(a, roots, i, j);
}
