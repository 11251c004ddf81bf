/* The elements that index arrays pick out of an array. Every kind of indexing is first turned into
 * one of these, and then read, written or added to. */
#ifndef CLR_OPS_INDEX_SELECTION_H
#define CLR_OPS_INDEX_SELECTION_H

#include "ops/work.h"
#include "patterns/skeleton.h"

#include <claret/index.h>

/* One index array, and the axis that it moves along. */
typedef struct clr_picker {
    const claret_array *indices; /* integers; broadcast to the selection's shape */
    int64_t extent, stride;
    int axis; /* for messages */
} clr_picker;

/* An element lies where `layout` puts it, plus each picker's index times its stride. */
typedef struct clr_selection {
    const claret_array *array;
    clr_layout layout;
    clr_picker pickers[CLARET_MAX_DIMS];
    size_t count;
    claret_bounds bounds;
    bool in_range, unique; /* known to be so */
    bool is_view;          /* only basic indices made it */
} clr_selection;

/* subscripts.c */
CLARET_MUST_USE claret_status clr_select_subscripts(clr_selection *out, clr_work *work,
                                                    const claret_array *array,
                                                    claret_subscripts subscripts);

/* selection.c */

/* Starts with no pickers, and with the array's own layout. */
void clr_selection_start(clr_selection *selection, const claret_array *array);
/* `trailing` axes of the selection come after those of the indices. */
CLARET_MUST_USE claret_status clr_selection_add(clr_selection *selection, clr_work *work,
                                                clr_picker picker, int trailing);
/* The selection's layout, with length 1 along the axes on which no index changes. */
clr_layout clr_selection_varying(const clr_selection *selection);

/* Waits, if it must, to fail for an index out of range. */
CLARET_MUST_USE claret_status clr_selection_check(clr_work *work, const clr_selection *selection);
/* Checks too. Gives, over `layout`, how many steps of `unit` bytes each element is from `origin`.
 */
CLARET_MUST_USE claret_status clr_selection_places(claret_array **out, clr_work *work,
                                                   const clr_selection *selection,
                                                   const clr_layout *layout, int64_t origin,
                                                   int64_t unit);
/* A new array of the selected elements. Checks too. */
CLARET_MUST_USE claret_status clr_selection_read(claret_array **out, clr_work *work,
                                                 const clr_selection *selection);
/* Only stores: it skips an index out of range, and nothing may overlap the array. */
CLARET_MUST_USE claret_status clr_selection_store(clr_work *work, const clr_selection *selection,
                                                  const claret_array *values, bool in_order);

/* scatter.c: the whole of target[selection] = value. It changes the selection. */
CLARET_MUST_USE claret_status clr_selection_write(clr_work *work, clr_selection *selection,
                                                  claret_value value);

/* Fails unless the value fits, as for an assignment. */
CLARET_MUST_USE claret_status clr_selection_fits(const clr_selection *selection,
                                                 const claret_expr *value);

#endif
