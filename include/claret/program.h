/* Programs of the caller's own OpenCL C. A program is built for one queue's device and context, and
 * its kernels run on any queue that has both. */
#ifndef CLARET_PROGRAM_H
#define CLARET_PROGRAM_H

#include <claret/dtype.h>

CLARET_BEGIN_DECLS

typedef struct claret_strings {
    size_t count;
    const char *const *items;
} claret_strings;

typedef struct claret_dtypes {
    size_t count;
    const claret_dtype *items;
} claret_dtypes;

typedef struct claret_programs {
    size_t count;
    claret_program *const *items;
} claret_programs;

#define CLARET_STRINGS(...) CLARET_LIST(claret_strings, const char *, __VA_ARGS__)
#define CLARET_DTYPES(...) CLARET_LIST(claret_dtypes, claret_dtype, __VA_ARGS__)
#define CLARET_PROGRAMS(...) CLARET_LIST(claret_programs, claret_program *, __VA_ARGS__)

typedef struct claret_program_options {
    size_t size;
    const char *name;       /* of a text, in messages; default: "source" */
    claret_strings defines; /* "NAME", "NAME=VALUE" or "F(x)=VALUE" */
    claret_strings include_folders;
    const char *flags;     /* the compiler's; -cl-std=CL1.2 unless they choose another */
    claret_dtypes structs; /* declared before the source, with those that they contain */
    /* float16, float32 or float64: defines real, real2 ... real16, REAL_BITS and REAL_EPSILON, _MIN
     * and _MAX, and gives that precision to M_PI and its kin, and to float literals without a
     * suffix. */
    claret_dtype real;
    bool compile_only; /* gives an object for claret_program_link */
    /* A pointer to a typedef or a struct takes any dtype, as void * does, and int32_t and its
     * kin are taken at their word. That spares the second build, which finds out what types are. */
    bool untyped_pointers;
    bool unsaved;             /* neither read from the cache on disk nor written to it */
    const char *cache_folder; /* takes the place of the cache's own folder, for this program */
} claret_program_options;

/* After a build error, claret_error_log is the compiler's log, with the caller's files and lines.
 */
CLARET_CALL claret_program_from_text(claret_program **out, claret_queue *queue, const char *text,
                                     const claret_program_options *options);
CLARET_CALL claret_program_from_file(claret_program **out, claret_queue *queue, const char *path,
                                     const claret_program_options *options);
/* From claret_program_binary, which is checked; or from a driver's own binary or a SPIR-V module,
 * which cannot be: some drivers crash on a damaged one. Of the options, only the flags apply. */
CLARET_CALL claret_program_from_binary(claret_program **out, claret_queue *queue, const void *bytes,
                                       size_t length, const claret_program_options *options);
/* Of the options, only the flags apply, which are the linker's. */
CLARET_CALL claret_program_link(claret_program **out, claret_programs objects,
                                const claret_program_options *options);

CLARET_API claret_program *claret_program_retain(claret_program *program);
CLARET_API void claret_program_release(claret_program *program);

/* The compiler's warnings, also when the program came from a cache. */
CLARET_API const char *claret_program_log(const claret_program *program);
/* What the compiler was given, with defines and included files in it; "" for a binary. */
CLARET_API const char *claret_program_source(const claret_program *program);

typedef enum claret_binary_format {
    CLARET_BINARY_CLARET = 0, /* with a checksum, the device's name and the signatures */
    CLARET_BINARY_DRIVER = 1  /* for clCreateProgramWithBinary */
} claret_binary_format;

/* The caller frees the bytes with claret_free. */
CLARET_CALL claret_program_binary(void **bytes, size_t *length, claret_program *program,
                                  claret_binary_format format);

/* Kernels are in the order of their names. NULL past the end. */
CLARET_API size_t claret_program_kernel_count(const claret_program *program);
CLARET_API const char *claret_program_kernel_name(const claret_program *program, size_t index);

/* A model is one source, written with `real`, that is built for each precision when first asked. */
typedef struct claret_model claret_model;

/* These read the source and its included files, and build nothing. */
CLARET_CALL claret_model_from_text(claret_model **out, const char *text,
                                   const claret_program_options *options);
CLARET_CALL claret_model_from_file(claret_model **out, const char *path,
                                   const claret_program_options *options);
CLARET_API claret_model *claret_model_retain(claret_model *model);
CLARET_API void claret_model_release(claret_model *model);

/* Where the queue's device lacks the precision, see claret_device_find_for. */
CLARET_CALL claret_model_program(claret_program **out, claret_model *model, claret_queue *queue,
                                 claret_dtype real);

/* The best device that matches `spec`, as for claret_device_find, and computes in `precision`. */
CLARET_CALL claret_device_find_for(const claret_device **out, const char *spec,
                                   claret_dtype precision);

/* For the whole process, and off at first. While any build, the library's own too, has lasted more
 * than two seconds, one line on stderr says so, if that is a terminal. It is erased afterwards. */
CLARET_API void claret_set_build_progress(bool shown);

/* The OpenCL C for a struct dtype and those that it contains. Free it with claret_free. */
CLARET_CALL claret_dtype_declare(char **out, claret_dtype dtype);

CLARET_END_DECLS

#endif
