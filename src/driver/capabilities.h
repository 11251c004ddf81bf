/* What a platform or a device says of itself, and the habits that we know it by. */
#ifndef CLR_DRIVER_CAPABILITIES_H
#define CLR_DRIVER_CAPABILITIES_H

#include "driver/opencl.h"

#include <claret/device.h>

enum { CLR_CAPPED_TURNS = 65535 };

typedef struct clr_capabilities {
    claret_device_info info;
    size_t max_parameter_bytes;
    size_t max_item_sizes[3];
    size_t buffer_alignment;        /* bytes */
    size_t first_compilation_bytes; /* of host memory, in each context */
    size_t binary_scratch_bytes;    /* that it takes, unchecked, to give a program's binary */
    bool is_tested;                 /* Claret's tests have passed on this release of the driver */
    bool runs_on_host;              /* a CPU that works on memory which we allocate */
    bool bare_fp16;                 /* half arithmetic without cl_khr_fp16 and its functions */
    bool forgets_warnings;          /* its cache drops them, and one -w silences all later builds */
    bool fails_on_empty_signatures; /* -cl-kernel-arg-info breaks a kernel without parameters */
    bool compiles_at_launch;        /* a kernel's first launch on each variant of a grid compiles */
    bool borrows_handles;           /* a launch does not keep a sampler or a buffer image alive */
    bool borrows_buffers;           /* nor any buffer, whose host memory may then be freed */
    bool hides_images;              /* their functions, from OpenCL C 1.2, behind a macro of 3.0 */
    bool parses_all_builtins;       /* in each build, unless Clang's header is kept out */
    bool fragile_sub_buffers;       /* releasing one while its parent is in use can crash */
    bool fragile_out_of_order; /* waiting on such a queue, or releasing it, can deadlock or stall */
    bool miscounts_launches;   /* overlapping launches of one program can abort */
    bool compiles_in_turn;     /* a build beside another can stall */
    bool stale_local_ids;      /* after a barrier, an earlier id may be another work-item's */
    bool waits_for_flush;      /* it may only collect commands until then */
    bool retains_arguments;    /* a kernel keeps alive the buffers that were last set */
    bool release_waits;        /* for the commands on memory that has a destructor callback */
    bool short_grids;          /* it may refuse 2^32 work-items along an axis */
    bool limits_each_kernel;   /* a kernel's own largest group may be smaller, and is enforced */
    bool
        fragile_struct_casts; /* copying a struct at a byte pointer's offset crashes the compiler */
    bool caps_loops;          /* a work-item's loops end in silence after CLR_CAPPED_TURNS in all */
    bool inline_ptx;          /* of compute capability 7.0 */
    bool matrix_units;        /* for float64, of compute capability 9.0 */
    bool native_kernels;      /* a CPU that calls a host function on its buffers' memory */
    bool groups_make_progress; /* a work-group that has started runs, whatever others wait for */
} clr_capabilities;

/* Both leave the indices and the platform to the caller. The strings are freed by the matching
 * free call, after a failure too. */
CLARET_MUST_USE claret_status clr_platform_query(claret_platform_info *info, cl_platform_id id);
CLARET_MUST_USE claret_status clr_device_query(clr_capabilities *capabilities, cl_device_id id,
                                               const claret_platform_info *platform);
void clr_platform_info_free(claret_platform_info *info);
void clr_capabilities_free(clr_capabilities *capabilities);

bool clr_has_extension(const char *extensions, const char *name);

#endif
