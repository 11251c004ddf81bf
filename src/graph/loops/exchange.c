/* Finds what the work-items of a tile pass to one another, through local memory, before a stage. */
#include "base/alloc.h"
#include "graph/loops/mesh.h"

#include <limits.h>

static int shift_in_tile(const clr_mesh *mesh, const clr_cell_access *access, int axis)
{
    return access->shift[clr_mesh_axis_of_tile(mesh, axis)];
}

static int lanes_wanted(const clr_mesh *mesh, const clr_cell_access *access)
{
    if (access->field < 0) return 0;
    return shift_in_tile(mesh, access, 1) ? INT_MAX : abs(shift_in_tile(mesh, access, 0));
}

static int place_of(const clr_exchange *exchange, const clr_mesh *mesh,
                    const clr_cell_access *access)
{
    int place = 0;
    while (place < exchange->count &&
           (exchange->offers[place].field != access->field ||
            exchange->offers[place].plane != shift_in_tile(mesh, access, 2)))
        place++;
    return place;
}

const clr_offer *clr_find_offer(const clr_exchange *exchange, const clr_mesh *mesh,
                                const clr_cell_access *access)
{
    return lanes_wanted(mesh, access) ? &exchange->offers[place_of(exchange, mesh, access)] : NULL;
}

/* The widest fields come first, so that each is aligned. */
void clr_plan_exchange(clr_exchange *exchange, const clr_mesh *mesh, const clr_mesh_stage *placed)
{
    exchange->count = exchange->bytes = 0;
    for (int item = (int)claret_dtype_size(CLARET_C128); item; item /= 2) {
        for (size_t i = 0; i < placed->stage->reference_count; i++) {
            const clr_cell_access *access = &placed->accesses[i];
            int lanes = lanes_wanted(mesh, access);
            if (!lanes || mesh->fields[access->field].item != item) continue;
            clr_offer *offer = &exchange->offers[place_of(exchange, mesh, access)];
            if (offer == exchange->offers + exchange->count) {
                *offer =
                    (clr_offer){access->field, shift_in_tile(mesh, access, 2), 0, exchange->bytes};
                exchange->count++;
                exchange->bytes += item;
            }
            offer->lanes = CLR_MAX(offer->lanes, lanes);
        }
    }
}
