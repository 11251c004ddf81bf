/* Describes an HDF5 dataset: its shape, its dtype and how it is stored. */
#include "io/hdf5/dataset.h"

#include "io/hdf5/types.h"

static claret_status describe_type(clr_hdf5_dataset *dataset, clr_struct_tally *structs)
{
    CLR_SCOPED_HID stored = clr_h5->Dget_type(dataset->id);
    CLR_H5_TRY(stored);
    CLR_TRY(clr_hdf5_type_to_read(&dataset->dtype, &dataset->memory_type, stored, structs));
    dataset->is_as_in_memory = clr_h5->Tequal(stored, dataset->memory_type) > 0;
    if (dataset->is_as_in_memory || dataset->dtype == CLARET_BOOL || dataset->dtype > CLARET_F64)
        return CLARET_OK;
    CLR_SCOPED_HID turned = clr_h5->Tcopy(stored);
    dataset->is_as_in_memory = dataset->is_swapped =
        clr_h5->Tset_order(turned, CLR_H5_LITTLE_ENDIAN) >= 0 &&
        clr_h5->Tequal(turned, dataset->memory_type) > 0;
    return CLARET_OK;
}

static claret_status describe_storage(clr_hdf5_dataset *dataset)
{
    CLR_H5_TRY(dataset->properties = clr_h5->Dget_create_plist(dataset->id));
    CLR_H5_TRY(dataset->layout = clr_h5->Pget_layout(dataset->properties));
    if (dataset->layout != CLR_H5_CHUNKED) return CLARET_OK;
    claret_shape chunk = {dataset->ndim, dataset->chunk};
    if (clr_h5->Pget_chunk(dataset->properties, CLARET_MAX_DIMS, dataset->chunk) !=
            (int)dataset->ndim ||
        clr_shape_check(chunk, (int64_t)claret_dtype_size(dataset->dtype)) ||
        !clr_shape_count(chunk))
        return clr_fail(CLARET_ERROR_FORMAT, "the HDF5 file is damaged: its chunks have no shape");
    CLR_TRY(clr_hdf5_filters_find(&dataset->filters, dataset->properties));
    /* With an option, the chunks at the edges are stored unfiltered. */
    unsigned options = 0;
    CLR_H5_TRY(clr_h5->Pget_chunk_opts(dataset->properties, &options));
    dataset->filters.run_on_threads &= !options;
    return CLARET_OK;
}

claret_status clr_hdf5_dataset_describe(clr_hdf5_dataset *out, clr_hid id,
                                        clr_struct_tally *structs)
{
    enum { NO_ELEMENTS = 2 };
    *out = (clr_hdf5_dataset){.id = id};
    CLR_H5_TRY(id);
    CLR_TRY(describe_type(out, structs));
    CLR_SCOPED_HID space = clr_h5->Dget_space(id);
    CLR_H5_TRY(space);
    if (clr_h5->Sget_simple_extent_type(space) == NO_ELEMENTS)
        return clr_fail(CLARET_ERROR_TYPE, "it has no value");
    int ndim = clr_h5->Sget_simple_extent_ndims(space);
    if (ndim < 0 || ndim > CLARET_MAX_DIMS) return clr_hdf5_failure();
    CLR_H5_TRY(clr_h5->Sget_simple_extent_dims(space, out->dims, NULL));
    out->ndim = (size_t)ndim;
    CLR_TRY(clr_shape_check((claret_shape){out->ndim, out->dims},
                            (int64_t)claret_dtype_size(out->dtype)));
    return describe_storage(out);
}

void clr_hdf5_dataset_close(clr_hdf5_dataset *dataset)
{
    clr_hid_close(&dataset->memory_type);
    clr_hid_close(&dataset->properties);
    clr_hid_close(&dataset->id);
    dataset->id = dataset->properties = dataset->memory_type = 0;
}

clr_hid clr_hdf5_select(clr_hid dataset, const clr_hyperslab *slab)
{
    enum { SET = 0 };
    clr_hid space = clr_h5->Dget_space(dataset);
    if (space < 0 || !slab->ndim ||
        clr_h5->Sselect_hyperslab(space, SET, slab->start, slab->step, slab->count, NULL) >= 0)
        return space;
    clr_hid_close(&space);
    return -1;
}
