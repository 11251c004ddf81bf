/* Finds the rows of a text table, which are the longest run of lines with the same kinds of cell.
 */
#include "io/text/rows.h"

#include "base/alloc.h"
#include "io/text/headings.h"

const clr_line *clr_run_end(size_t *count, const clr_lines *lines, const clr_line *first)
{
    const clr_line *last = first;
    *count = 1;
    for (const clr_line *line = first + 1; line < lines->items + lines->count; line++) {
        if (line->comment) continue;
        if (!line->numbers || line->pattern != first->pattern) break;
        last = line;
        ++*count;
    }
    return last;
}

static const clr_line *heaviest_run(const clr_lines *lines)
{
    const clr_line *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const clr_line *first = &lines->items[i];
        if (!first->numbers) continue;
        size_t count;
        i = (size_t)(clr_run_end(&count, lines, first) - lines->items);
        size_t weight = count * clr_line_weight(first);
        if (weight < most || (weight == most && first->words)) continue;
        most = weight;
        best = first;
    }
    return best;
}

static bool as_wide(const clr_rows *rows, const clr_line *line)
{
    return line->cells == rows->model->cells || line->filled == rows->model->filled;
}

size_t clr_rows_misfit(clr_cell *cell, const clr_rows *rows, const clr_line *line)
{
    clr_cells cells = clr_line_cells(line);
    for (size_t i = 0;
         as_wide(rows, line) && i < rows->model->filled && clr_cells_next(&cells, cell); i++)
        if (rows->numeric[i] && clr_cell_kind(*cell) == CLR_CELL_WORD) return i + 1;
    return 0;
}

bool clr_rows_fit(const clr_rows *rows, const clr_line *line)
{
    if (line->comment || !as_wide(rows, line)) return false;
    if (!line->words) return true;
    clr_cell cell;
    return (line->numbers || !clr_line_is_setting(line)) && !clr_rows_misfit(&cell, rows, line);
}

static claret_status mark_numeric(clr_rows *rows)
{
    rows->numeric = clr_alloc_zeroed(rows->model->cells, sizeof *rows->numeric);
    if (!rows->numeric) return CLARET_ERROR_MEMORY;
    clr_cells cells = clr_line_cells(rows->model);
    clr_cell cell;
    for (size_t i = 0; clr_cells_next(&cells, &cell); i++)
        rows->numeric[i] = clr_cell_kind(cell) & CLR_CELL_NUMBER;
    return CLARET_OK;
}

/* The farthest row from the model, going by `step`, with only rows and comments between. */
static const clr_line *grow(clr_rows *rows, int step)
{
    const clr_line *edge = rows->model, *items = rows->lines->items;
    for (size_t i = (size_t)(edge - items + step); i < rows->lines->count; i += (size_t)step) {
        if (items[i].comment) continue;
        if (!clr_rows_fit(rows, &items[i])) break;
        edge = &items[i];
        rows->count++;
        rows->width = CLR_MAX(rows->width, edge->filled);
    }
    return edge;
}

/* The headings may go on over columns that are empty in every row. */
static void find_headings(clr_rows *rows)
{
    rows->headings = clr_headings_find(rows->lines, rows->first, rows->width);
    if (rows->headings || rows->model->cells <= rows->width) return;
    rows->headings = clr_headings_find(rows->lines, rows->first, rows->model->cells);
    if (rows->headings) rows->width = rows->model->cells;
}

static claret_status refuse_no_table(void)
{
    return clr_fail(CLARET_ERROR_FORMAT, "found no rows of numbers, separated by spaces, tabs, "
                                         "commas or semicolons");
}

static claret_status find_lone_headings(clr_rows *rows)
{
    const clr_lines *lines = rows->lines;
    if (lines->count != 1 || lines->unended) return refuse_no_table();
    *rows = (clr_rows){lines, lines->items + 1, lines->items + 1, .headings = lines->items,
                       .width = clr_headings_count(lines->items)};
    return rows->width ? CLARET_OK : refuse_no_table();
}

claret_status clr_rows_find(clr_rows *rows, const clr_lines *lines)
{
    *rows = (clr_rows){.lines = lines, .model = heaviest_run(lines), .count = 1};
    if (!rows->model) return find_lone_headings(rows);
    CLR_TRY(mark_numeric(rows));
    rows->width = rows->model->filled;
    rows->first = grow(rows, -1);
    rows->end = grow(rows, 1) + 1;
    find_headings(rows);
    bool prose = rows->model->words && !rows->headings &&
                 (rows->count < 2 || clr_line_is_setting(rows->model));
    return prose ? refuse_no_table() : CLARET_OK;
}
