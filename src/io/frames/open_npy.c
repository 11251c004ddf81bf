/* Reads the elements of a large .npy file straight to their place, with no copy of the whole file.
 */
#include "io/frames/open_npy.h"

#include "base/alloc.h"
#include "io/frames/blocks.h"
#include "io/npy/npy.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEAST_BYTES = 1 << 20, HEADER_ROOM = 4096 };

typedef struct npy_reader {
    uint64_t offset;
    bool swapped;
} npy_reader;

static bool read_plain_header(clr_npy *npy, int descriptor)
{
    struct stat about;
    char start[HEADER_ROOM];
    clr_text_span header = {start, sizeof start};
    size_t bytes;
    if (fstat(descriptor, &about) != 0 || about.st_size < LEAST_BYTES ||
        pread(descriptor, start, sizeof start, 0) != sizeof start ||
        clr_npy_header_bytes(&bytes, header) || bytes > sizeof start)
        return false;
    /* Only a struct's header has a list, and parsing that would register its dtype. */
    if (memchr(start + CLR_NPY_PREFIX, '[', CLR_MAX(bytes, CLR_NPY_PREFIX) - CLR_NPY_PREFIX))
        return false;
    bool is_sound = !clr_npy_parse(npy, header, (uint64_t)about.st_size, &(clr_struct_tally){0});
    /* A bool's bytes have to be made 0 or 1. */
    return is_sound && !npy->fortran_order && npy->record.dtype != CLARET_BOOL;
}

bool clr_npy_can_stay_open(int descriptor)
{
    clr_npy npy;
    return read_plain_header(&npy, descriptor);
}

static claret_status read_elements(const clr_container *self, size_t index,
                                   const clr_slab_read *request)
{
    const npy_reader *reader = self->reader;
    const clr_dataset *dataset = &self->datasets[index];
    clr_plain_elements elements = {self->descriptor, clr_dataset_shape(dataset), dataset->dtype,
                                   reader->swapped, .offsets = &reader->offset};
    return clr_read_plain(&elements, request);
}

claret_status clr_npy_open(clr_container *container)
{
    clr_npy npy;
    if (!read_plain_header(&npy, container->descriptor))
        return clr_fail(CLARET_ERROR_FORMAT, "the file changed while it was being opened");
    container->read = read_elements;
    container->close = free;
    npy_reader *reader = container->reader = clr_alloc(sizeof *reader);
    clr_dataset *dataset = reader ? clr_container_add(container, "data") : NULL;
    if (!dataset) return CLARET_ERROR_MEMORY;
    *reader = (npy_reader){npy.header_bytes, npy.record.swapped};
    dataset->dtype = npy.record.dtype;
    dataset->ndim = npy.ndim;
    memcpy(dataset->dims, npy.dims, npy.ndim * sizeof *npy.dims);
    return CLARET_OK;
}
