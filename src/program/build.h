/* A program built for one device, from the disk cache where possible. */
#ifndef CLR_PROGRAM_BUILD_H
#define CLR_PROGRAM_BUILD_H

#include "program/disk_cache.h"
#include "program/includes.h"
#include "program/memory_cache.h"

typedef struct clr_build {
    clr_cached cached;
    cl_program id;
    const claret_device *device;
    char *log;
    char *signatures;     /* see signature.h; NULL for the library's own kernels */
    char *text, *options; /* kept only where split_launch.h may need them */
    clr_hash key;
    atomic_bool unsaved;
    char *cache_folder; /* where it is to be saved; NULL for the default */
} clr_build;

typedef struct clr_source {
    const char *text;
    const char *path; /* for messages and relative includes; NULL for text that includes nothing */
    clr_includes includes;
    const char *options;
    bool uncacheable, unsaved; /* `unsaved` keeps it out of the disk cache only */
    bool is_linked;            /* the text only lists the objects, and does not compile */
    const char *cache_folder;  /* NULL for the default */
    /* Replaces the plain build of the text, which then only has to stand for the result. It sets
     * the signatures. */
    claret_status (*make)(clr_build *build, const void *details);
    const void *details;
} clr_source;

CLARET_MUST_USE claret_status clr_build_source(clr_build **out, claret_context *context,
                                               const claret_device *device,
                                               const clr_source *source);
/* Makes an empty build, for a program that is made in some other way. */
CLARET_MUST_USE claret_status clr_build_create(clr_build **out, const claret_device *device);
/* Loads a binary. The caller has checked `entry`, since drivers crash on a damaged one. */
CLARET_MUST_USE claret_status clr_build_binary(clr_build **out, claret_context *context,
                                               const claret_device *device,
                                               const clr_cache_entry *entry, const char *options);
void clr_build_release(clr_build *build);

/* Whether the compiler may read files of its own finding, which no key covers. */
bool clr_reads_other_files(const clr_includes *includes, const char *options);

/* Gives the driver's binary, which the caller frees. */
CLARET_MUST_USE claret_status clr_build_read_binary(unsigned char **bytes, size_t *size,
                                                    const clr_build *build);

/* Writes the binary to the disk cache, unless it is there. False if that has to be tried again,
 * when the program's launches have ended. */
bool clr_build_save(clr_build *build);

#endif
