/* Opens CLBlast at run time, and calls its matrix product one thread at a time. */
#include "linalg/clblast.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* CLBlast's C interface, which has BLAS's numbers and letters. */
enum { ROW_MAJOR = 101, AS_IT_IS = 111, TRANSPOSED = 112 };
enum { SINGLE, BATCHED, SCRATCH, ROUTINES };
static const char letters[] = "SDCZ";

typedef cl_int scratch_function(int, int, int, size_t, size_t, size_t, size_t, size_t, size_t,
                                size_t, size_t, size_t, cl_command_queue *, size_t *);

static void *functions[sizeof letters - 1][ROUTINES];
static cl_int (*clear_cache)(void);
static char problem[512];
static _Atomic uint64_t era;
static atomic_bool should_forget, exiting;

/* For every call. CLBlast fills its table of devices, and its caches, as if it had one thread. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void note_exit(void)
{
    exiting = true;
}

static void open_library(void)
{
    static const char *const suffixes[] = {"gemmWithTempBuffer", "gemmStridedBatched",
                                           "GemmTempBufferSize"};
    const char *path = getenv("CLARET_CLBLAST");
    void *library = dlopen(path && *path ? path : "libclblast.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library) clear_cache = (cl_int(*)(void))dlsym(library, "CLBlastClearCache");
    bool found = clear_cache != NULL;
    for (size_t type = 0; letters[type]; type++)
        for (size_t routine = 0; routine < ROUTINES && found; routine++) {
            char name[64];
            snprintf(name, sizeof name, "CLBlast%c%s", letters[type], suffixes[routine]);
            functions[type][routine] = dlsym(library, name);
            found = functions[type][routine] != NULL;
        }
    if (found) {
        atexit(note_exit); /* runs before CLBlast's destructors, which came first */
        return;
    }
    const char *reason = dlerror();
    snprintf(problem, sizeof problem, "%s", reason ? reason : "a function is missing");
}

claret_status clr_blast_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    if (!*problem) return CLARET_OK;
    return clr_fail(CLARET_ERROR_UNSUPPORTED,
                    "this matrix product needs CLBlast (%s); install it (Debian and Ubuntu: apt "
                    "install libclblast1; conda: conda install -c conda-forge clblast), or set "
                    "CLARET_CLBLAST to the library's path",
                    problem);
}

/* The lock may be held for a whole build, so this leaves the work to its holder. */
static void forget_if_wanted(void)
{
    while (should_forget && !exiting && pthread_mutex_trylock(&lock) == 0) {
        should_forget = false;
        clear_cache();
        era++;
        pthread_mutex_unlock(&lock);
    }
}

static void unlock(void)
{
    pthread_mutex_unlock(&lock);
    forget_if_wanted();
}

void clr_blast_forget(void)
{
    should_forget = true;
    forget_if_wanted();
}

uint64_t clr_blast_era(void)
{
    return era;
}

static void *function_for(const clr_blast_product *product, int routine)
{
    return functions[product->dtype - CLARET_F32][routine];
}

#define SHAPE(p)                                                                                   \
    ROW_MAJOR, (p)->a.transposed ? TRANSPOSED : AS_IT_IS,                                          \
        (p)->b.transposed ? TRANSPOSED : AS_IT_IS, (p)->rows, (p)->columns, (p)->depth
#define PLACE(matrix) (matrix).offset, (matrix).leading

cl_int clr_blast_scratch_bytes(size_t *bytes, const clr_blast_product *product,
                               cl_command_queue queue)
{
    *bytes = 0;
    scratch_function *ask = (scratch_function *)function_for(product, SCRATCH);
    pthread_mutex_lock(&lock);
    cl_int code =
        ask(SHAPE(product), PLACE(product->a), PLACE(product->b), PLACE(product->c), &queue, bytes);
    unlock();
    return code;
}

#define ONE(matrix) (matrix).memory, PLACE(matrix)
#define MANY(matrix) ONE(matrix), (matrix).batch_stride

/* The scalars go by value, so each type has signatures of its own. */
#define DEFINE_ENQUEUE(T, one)                                                                     \
    static cl_int enqueue_##T(const clr_blast_product *p, cl_command_queue queue, cl_event *event) \
    {                                                                                              \
        typedef cl_int single(int, int, int, size_t, size_t, size_t, T, cl_mem, size_t, size_t,    \
                              cl_mem, size_t, size_t, T, cl_mem, size_t, size_t,                   \
                              cl_command_queue *, cl_event *, cl_mem);                             \
        typedef cl_int batched(int, int, int, size_t, size_t, size_t, T, cl_mem, size_t, size_t,   \
                               size_t, cl_mem, size_t, size_t, size_t, T, cl_mem, size_t, size_t,  \
                               size_t, size_t, cl_command_queue *, cl_event *);                    \
        const T beta = p->accumulates ? (one) : (T){0};                                            \
        if (!p->batched)                                                                           \
            return ((single *)function_for(p, SINGLE))(SHAPE(p), one, ONE(p->a), ONE(p->b), beta,  \
                                                       ONE(p->c), &queue, event, p->scratch);      \
        return ((batched *)function_for(p, BATCHED))(SHAPE(p), one, MANY(p->a), MANY(p->b), beta,  \
                                                     MANY(p->c), p->batches, &queue, event);       \
    }
DEFINE_ENQUEUE(cl_float, 1)
DEFINE_ENQUEUE(cl_double, 1)
DEFINE_ENQUEUE(cl_float2, ((cl_float2){{1, 0}}))
DEFINE_ENQUEUE(cl_double2, ((cl_double2){{1, 0}}))

static cl_int enqueue(const clr_blast_product *product, cl_command_queue queue, cl_event *event)
{
    switch (product->dtype) {
    case CLARET_F32: return enqueue_cl_float(product, queue, event);
    case CLARET_F64: return enqueue_cl_double(product, queue, event);
    case CLARET_C64: return enqueue_cl_float2(product, queue, event);
    default: return enqueue_cl_double2(product, queue, event);
    }
}

cl_int clr_blast_enqueue(const clr_blast_product *product, cl_command_queue queue, cl_event *event)
{
    pthread_mutex_lock(&lock);
    cl_int code = enqueue(product, queue, event);
    unlock();
    return code;
}
