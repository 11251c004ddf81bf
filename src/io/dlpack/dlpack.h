/* DLPack's structs, as its specification lays them out. Debian's header lacks the versioned one. */
#ifndef CLR_IO_DLPACK_DLPACK_H
#define CLR_IO_DLPACK_DLPACK_H

#include "array/array.h"

#include <claret/dlpack.h>

enum { CLR_DL_CPU = 1, CLR_DL_CUDA_HOST = 3, CLR_DL_OPENCL = 4, CLR_DL_HIP_HOST = 11 };
enum { CLR_DL_READ_ONLY = 1, CLR_DL_IS_COPIED = 2 };

typedef struct clr_dl_dtype {
    uint8_t code, bits;
    uint16_t lanes;
} clr_dl_dtype;

typedef struct clr_dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    clr_dl_dtype dtype;
    int64_t *shape, *strides; /* in elements; NULL strides are C order */
    uint64_t byte_offset;
} clr_dl_tensor;

typedef struct DLManagedTensor {
    clr_dl_tensor tensor;
    void *manager;
    void (*deleter)(struct DLManagedTensor *self);
} clr_dl_unversioned;

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    clr_dl_tensor tensor;
} clr_dl_versioned;

/* Gives DLPack's description of a number's dtype. */
clr_dl_dtype clr_dl_dtype_of(claret_dtype dtype);

/* The array behind a tensor that this library made on a device; otherwise NULL. */
const claret_array *clr_dl_own_array(const clr_dl_versioned *tensor);
const claret_array *clr_dl_own_array_unversioned(const clr_dl_unversioned *tensor);

#endif
