/* The version, the handle types, and the macros that every header uses. */
#ifndef CLARET_COMMON_H
#define CLARET_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLARET_VERSION "0.1.0"

#ifdef __GNUC__
#define CLARET_API __attribute__((visibility("default")))
#define CLARET_MUST_USE __attribute__((warn_unused_result))
#else
#define CLARET_API
#define CLARET_MUST_USE
#endif

/* Declares a function that returns a status. */
#define CLARET_CALL CLARET_API CLARET_MUST_USE claret_status

/* CLARET_LIST makes a {count, items} struct from its arguments. The items live to the end of the
 * block in C, and to the end of the statement in C++.
 *
 * CLARET_OPTIONS points to an options struct with its size set, which lives as long:
 *     CLARET_OPTIONS(claret_queue_options, .device = "gpu") */
#ifdef __cplusplus
#include <claret/cplusplus.h>
#define CLARET_BEGIN_DECLS extern "C" {
#define CLARET_END_DECLS }
#else
#define CLARET_BEGIN_DECLS
#define CLARET_END_DECLS
#define CLARET_LIST(List, Item, ...)                                                               \
    ((List){sizeof((Item[]){__VA_ARGS__}) / sizeof(Item), (Item[]){__VA_ARGS__}})
#define CLARET_OPTIONS(Type, ...) (&(Type){.size = sizeof(Type), __VA_ARGS__})
#endif

CLARET_BEGIN_DECLS

typedef struct claret_array claret_array;
typedef struct claret_buffer claret_buffer;
typedef struct claret_bundle claret_bundle;
typedef struct claret_context claret_context;
typedef struct claret_device claret_device;
typedef struct claret_event claret_event;
typedef struct claret_expr claret_expr;
typedef struct claret_generator claret_generator;
typedef struct claret_image claret_image;
typedef struct claret_kernel claret_kernel;
typedef struct claret_mapping claret_mapping;
typedef struct claret_pool claret_pool;
typedef struct claret_program claret_program;
typedef struct claret_queue claret_queue;
typedef struct claret_sampler claret_sampler;

/* The version of the library in use, which may be later than CLARET_VERSION. */
CLARET_API const char *claret_version(void);

/* Frees memory that a call has handed over. */
CLARET_API void claret_free(void *memory);

CLARET_END_DECLS

#endif
