/* Recognises TIFF and HDF5 files, and hands each to its reader or writer. */
#include "io/frames/container.h"

#include "base/alloc.h"
#include "io/frames/open_npy.h"
#include "io/hdf5/hdf5.h"
#include "io/text/print.h"
#include "io/text/span.h"
#include "io/tiff/tiff.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIGNATURE_BYTES = 8, SMALLEST_USER_BLOCK = 512 };

static bool read_signature(char *out, int descriptor, clr_text_span memory, size_t at)
{
    if (!memory.at) return pread(descriptor, out, SIGNATURE_BYTES, (off_t)at) == SIGNATURE_BYTES;
    if (at + SIGNATURE_BYTES > memory.length) return false;
    memcpy(out, memory.at + at, SIGNATURE_BYTES);
    return true;
}

/* HDF5 may follow a block of the user's, whose size is a power of two, as in MATLAB's files. */
static claret_file_format recognise(int descriptor, clr_text_span memory)
{
    static const char tiff[][4] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    char start[SIGNATURE_BYTES];
    for (size_t at = 0; read_signature(start, descriptor, memory, at);
         at = at ? 2 * at : SMALLEST_USER_BLOCK) {
        if (memcmp(start, "\x89HDF\r\n\x1a\n", sizeof start) == 0) return CLARET_FORMAT_HDF5;
        if (at) continue;
        for (size_t i = 0; i < CLR_COUNT(tiff); i++)
            if (memcmp(start, tiff[i], sizeof *tiff) == 0) return CLARET_FORMAT_TIFF;
        /* An array or an archive may hold an HDF5 file's bytes. */
        if (memcmp(start, "\x93NUMPY", 6) == 0 || memcmp(start, "PK\3\4", 4) == 0 ||
            memcmp(start, "\x1f\x8b", 2) == 0)
            break;
    }
    return 0;
}

claret_file_format clr_container_format(int descriptor)
{
    return recognise(descriptor, (clr_text_span){0});
}

claret_file_format clr_container_format_of(const char *bytes, size_t length)
{
    return recognise(-1, (clr_text_span){bytes, length});
}

claret_status clr_container_open(clr_container *container)
{
    if (container->format == CLARET_FORMAT_NPY) return clr_npy_open(container);
    return container->format == CLARET_FORMAT_TIFF ? clr_tiff_open(container)
                                                   : clr_hdf5_open(container);
}

void clr_container_close(clr_container *container)
{
    if (!container->format) return;
    if (container->reader) container->close(container->reader);
    for (size_t i = 0; i < container->count; i++) {
        free(container->datasets[i].name);
        free(container->datasets[i].problem);
    }
    free(container->datasets);
    close(container->descriptor);
}

clr_dataset *clr_container_add(clr_container *container, const char *name)
{
    if (clr_reserve(&container->datasets, &container->capacity, container->count + 1,
                    sizeof *container->datasets))
        return NULL;
    clr_dataset *dataset = &container->datasets[container->count];
    *dataset = (clr_dataset){clr_strndup(name, strlen(name)), .original = container->count};
    if (!dataset->name) return NULL;
    for (size_t axis = 0; axis < CLARET_MAX_DIMS; axis++)
        dataset->chunk[axis] = 1;
    container->count++;
    return dataset;
}

claret_status clr_dataset_note(clr_dataset *dataset, claret_status status)
{
    if (!status || status == CLARET_ERROR_MEMORY) return status;
    dataset->status = status;
    dataset->problem = clr_strndup(claret_error_message(), strlen(claret_error_message()));
    return dataset->problem ? CLARET_OK : CLARET_ERROR_MEMORY;
}

claret_status clr_container_start(clr_container_writer *writer)
{
    struct stat about;
    if (fstat(writer->descriptor, &about) != 0 || !S_ISREG(about.st_mode))
        return clr_fail(CLARET_ERROR_VALUE,
                        "TIFF and HDF5 cannot be written to a pipe or a device");
    return writer->format == CLARET_FORMAT_TIFF ? clr_tiff_start(writer) : clr_hdf5_start(writer);
}

claret_status clr_container_write(clr_container_writer *writer, const char *name,
                                  const claret_array *array, bool continues)
{
    char *data;
    CLR_TRY(clr_download_new(&data, array));
    claret_status status =
        writer->write(writer, &(clr_host_array){name, claret_array_dtype(array),
                                                claret_array_shape(array), data, continues});
    free(data);
    return status;
}
