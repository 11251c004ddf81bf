/* Writes arrays as HDF5 datasets, in the oldest file format, and for NeXus within an NXdata group.
 */
#include "base/alloc.h"
#include "base/text.h"
#include "io/hdf5/dataset.h"
#include "io/hdf5/hdf5.h"
#include "io/hdf5/types.h"

#include <string.h>
#include <unistd.h>

/* A chunk is a frame or a band of one, and small frames share a chunk. A step is what is written
 * between two chances of an interrupt. */
enum { LARGEST_CHUNK = 1 << 20, SMALLEST_CHUNK = 16 << 10, STEP_BYTES = 16 << 20 };
enum { DEFLATE_LEVEL = 4, UTF8 = 1 };

typedef struct hdf5_writer {
    clr_hid file, links;
    bool has_entry; /* NeXus's groups have been made */
} hdf5_writer;

static claret_status write_attribute(clr_hid object, const char *name, const char *text)
{
    CLR_SCOPED_HID type = clr_h5->Tcopy(*clr_h5->T_C_S1);
    CLR_H5_TRY(clr_h5->Tset_size(type, SIZE_MAX /* of any length */));
    CLR_H5_TRY(clr_h5->Tset_cset(type, UTF8));
    CLR_SCOPED_HID space = clr_h5->Screate_simple(0, NULL, NULL);
    CLR_SCOPED_HID attribute = clr_h5->Acreate2(object, name, type, space, 0, 0);
    CLR_H5_TRY(attribute);
    CLR_H5_TRY(clr_h5->Awrite(attribute, type, &text));
    return CLARET_OK;
}

static claret_status write_nexus_entry(hdf5_writer *writer, const char *signal)
{
    writer->has_entry = true;
    CLR_SCOPED_HID entry = clr_h5->Lexists(writer->file, "entry", 0) > 0
                               ? clr_h5->Oopen(writer->file, "entry", 0)
                               : clr_h5->Gcreate2(writer->file, "entry", 0, 0, 0);
    CLR_H5_TRY(entry);
    CLR_SCOPED_HID data = clr_h5->Lexists(entry, "data", 0) > 0
                              ? clr_h5->Oopen(entry, "data", 0)
                              : clr_h5->Gcreate2(entry, "data", 0, 0, 0);
    CLR_H5_TRY(data);
    CLR_TRY(write_attribute(writer->file, "default", "entry"));
    CLR_TRY(write_attribute(entry, "NX_class", "NXentry"));
    CLR_TRY(write_attribute(entry, "default", "data"));
    CLR_TRY(write_attribute(data, "NX_class", "NXdata"));
    return write_attribute(data, "signal", signal);
}

static void choose_chunk(int64_t *chunk, const clr_host_array *array, bool in_parts)
{
    int64_t bytes = (int64_t)claret_dtype_size(array->dtype);
    for (size_t axis = array->shape.ndim; axis--; bytes *= chunk[axis]) {
        bool counts_frames = axis + 2 < array->shape.ndim || (in_parts && !axis);
        int64_t most = CLR_MAX((counts_frames ? SMALLEST_CHUNK : LARGEST_CHUNK) / bytes, 1);
        int64_t length = in_parts && !axis ? most : CLR_MAX(array->shape.dims[axis], 1);
        int64_t pieces = (length - 1) / most + 1;
        chunk[axis] = (length - 1) / pieces + 1;
    }
}

static claret_status create_dataset(clr_hid *out, const clr_container_writer *self,
                                    const char *path, const clr_host_array *array,
                                    clr_hid memory_type)
{
    const hdf5_writer *writer = self->writer;
    int ndim = (int)array->shape.ndim;
    int64_t dims[CLARET_MAX_DIMS], most[CLARET_MAX_DIMS], chunk[CLARET_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++) {
        dims[axis] = self->in_parts && !axis ? 0 : array->shape.dims[axis];
        most[axis] = self->in_parts && !dims[axis] ? CLR_H5_UNLIMITED : dims[axis];
    }
    CLR_SCOPED_HID properties = clr_h5->Pcreate(*clr_h5->P_CLS_DATASET_CREATE_ID);
    CLR_H5_TRY(clr_h5->Pset_obj_track_times(properties, false));
    if (self->in_parts || (self->compress && ndim && clr_shape_count(array->shape))) {
        choose_chunk(chunk, array, self->in_parts);
        CLR_H5_TRY(clr_h5->Pset_chunk(properties, ndim, chunk));
        if (self->compress) CLR_H5_TRY(clr_h5->Pset_shuffle(properties));
        if (self->compress) CLR_H5_TRY(clr_h5->Pset_deflate(properties, DEFLATE_LEVEL));
    }
    CLR_SCOPED_HID stored = clr_h5->Tcopy(memory_type);
    if (array->dtype > CLARET_C128) CLR_H5_TRY(clr_h5->Tpack(stored));
    CLR_SCOPED_HID space = clr_h5->Screate_simple(ndim, dims, most);
    *out = clr_h5->Dcreate2(writer->file, path, stored, space, writer->links, properties, 0);
    if (*out >= 0) return CLARET_OK;
    if (clr_hdf5_failure() == CLARET_ERROR_IO) return CLARET_ERROR_IO;
    return clr_fail(CLARET_ERROR_VALUE,
                    "no dataset can be named %s: another has that name, or is on its path", path);
}

/* One array that is being written. */
typedef struct dataset_write {
    const clr_host_array *array;
    clr_hid dataset, memory_type;
    int64_t first; /* the frames that the dataset has from earlier parts */
} dataset_write;

static claret_status lengthen(dataset_write *job)
{
    int64_t dims[CLARET_MAX_DIMS];
    CLR_SCOPED_HID space = clr_h5->Dget_space(job->dataset);
    CLR_H5_TRY(clr_h5->Sget_simple_extent_dims(space, dims, NULL));
    job->first = *dims;
    *dims += *job->array->shape.dims;
    CLR_H5_TRY(clr_h5->Dset_extent(job->dataset, dims));
    return CLARET_OK;
}

static claret_status begin_dataset(dataset_write *job, const clr_container_writer *self,
                                   const char *path, bool is_first_part)
{
    hdf5_writer *writer = self->writer;
    CLR_TRY(clr_hdf5_type_of(&job->memory_type, job->array->dtype));
    static const char home[] = "/entry/data/";
    if (self->format == CLARET_FORMAT_NEXUS && !writer->has_entry &&
        strncmp(path, home, strlen(home)) == 0 && !strchr(path + strlen(home), '/'))
        CLR_TRY(write_nexus_entry(writer, path + strlen(home)));
    if (is_first_part)
        CLR_TRY(create_dataset(&job->dataset, self, path, job->array, job->memory_type));
    else
        CLR_H5_TRY(job->dataset = clr_h5->Oopen(writer->file, path, 0));
    return self->in_parts ? lengthen(job) : CLARET_OK;
}

static claret_status write_step(const dataset_write *job, const clr_hyperslab *slab,
                                const char *data)
{
    CLR_SCOPED_HID stored = clr_hdf5_select(job->dataset, slab);
    CLR_H5_TRY(stored);
    CLR_SCOPED_HID memory = clr_h5->Screate_simple((int)slab->ndim, slab->count, NULL);
    CLR_H5_TRY(clr_h5->Dwrite(job->dataset, job->memory_type, memory, stored, 0, data));
    return CLARET_OK;
}

static claret_status write_steps(const dataset_write *job, const clr_container_writer *self)
{
    const clr_host_array *array = job->array;
    int64_t count = clr_shape_count(array->shape), chunk[CLARET_MAX_DIMS] = {1};
    if (!count) return CLARET_OK;
    int64_t frames = array->shape.ndim ? *array->shape.dims : 1;
    int64_t each = count / frames * (int64_t)claret_dtype_size(array->dtype);
    choose_chunk(chunk, array, self->in_parts);
    int64_t step = CLR_MAX(STEP_BYTES / (each * *chunk), 1) * *chunk;
    for (int64_t done = 0; done < frames; done += step) {
        CLR_TRY(clr_wait_poll(self->wait));
        clr_hyperslab slab;
        clr_hyperslab_whole(&slab, array->shape);
        *slab.start = job->first + done;
        *slab.count = CLR_MIN(step, frames - done);
        clr_hdf5_enter();
        CLR_TRY(clr_hdf5_leave(write_step(job, &slab, array->data + done * each)));
    }
    return CLARET_OK;
}

static claret_status write_dataset(clr_container_writer *self, const clr_host_array *array)
{
    const char *name = *array->name ? array->name : "data";
    clr_text path = {0};
    bool is_nexus = self->format == CLARET_FORMAT_NEXUS && !strchr(name, '/');
    clr_text_printf(&path, "%s%s", is_nexus ? "/entry/data/" : *name == '/' ? "" : "/", name);
    CLR_TRY(clr_text_status(&path));
    dataset_write job = {.array = array};
    clr_hdf5_enter();
    claret_status status = clr_hdf5_leave(begin_dataset(&job, self, path.data, !array->continues));
    clr_text_free(&path);
    if (!status) status = write_steps(&job, self);
    clr_hdf5_enter();
    /* This writes what the library has kept back. */
    if (job.dataset > 0 && clr_h5->Dclose(job.dataset) < 0 && !status) status = clr_hdf5_failure();
    clr_hid_close(&job.memory_type);
    return clr_hdf5_leave(status);
}

static claret_status finish_hdf5(clr_container_writer *self, claret_status status)
{
    hdf5_writer *writer = self->writer;
    /* A full disk must have room again, or the library cannot close the file. */
    if (status) (void)!ftruncate(self->descriptor, 0);
    clr_hdf5_enter();
    clr_hid_close(&writer->links);
    if (writer->file > 0 && clr_h5->Fclose(writer->file) < 0 && !status)
        status = clr_hdf5_failure();
    free(writer);
    return clr_hdf5_leave(status);
}

static claret_status create_file(hdf5_writer *writer, int descriptor)
{
    CLR_H5_TRY(writer->links = clr_h5->Pcreate(*clr_h5->P_CLS_LINK_CREATE_ID));
    CLR_H5_TRY(clr_h5->Pset_create_intermediate_group(writer->links, 1));
    CLR_H5_TRY(clr_h5->Pset_char_encoding(writer->links, UTF8));
    CLR_H5_TRY(writer->file = clr_hdf5_open_descriptor(descriptor, true));
    return CLARET_OK;
}

claret_status clr_hdf5_start(clr_container_writer *writer)
{
    CLR_TRY(clr_hdf5_load());
    if (!(writer->writer = clr_alloc_zeroed(1, sizeof(hdf5_writer)))) return CLARET_ERROR_MEMORY;
    writer->write = write_dataset;
    writer->finish = finish_hdf5;
    clr_hdf5_enter();
    claret_status status = clr_hdf5_leave(create_file(writer->writer, writer->descriptor));
    return status ? finish_hdf5(writer, status) : CLARET_OK;
}
