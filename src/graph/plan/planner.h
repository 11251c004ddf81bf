/* Turns a batch of statements into stages, each of which is one loop nest on the device.
 *
 *   versions.c   Each write makes a new version of its buffer, so hazards become edges.
 *   storing.c    Some versions are to be stored. The rest are computed where they are read.
 *   expand.c     A stored version becomes instructions that read only other stored ones.
 *   partition.c  Those join a stage with the same loops, where their dependences allow it.
 *   allocate.c   What is still stored after that gets a block of memory, and dead ones are reused.
 */
#ifndef CLR_GRAPH_PLAN_PLANNER_H
#define CLR_GRAPH_PLAN_PLANNER_H

#include "graph/plan/stage.h"
#include "graph/tape.h"

/* What a schedule depends on, of each of the batch's buffers. It has no padding, as its bytes are
 * part of a key. */
typedef struct clr_buffer_traits {
    int64_t bytes;
    uint8_t has_memory;
    uint8_t is_result;    /* it is written, and its last value can be seen afterwards */
    uint8_t is_fixed;     /* it cannot trade its memory for other memory */
    uint8_t misalignment; /* of its first byte */
    uint32_t is_spare;    /* it is dropped, and any other value may have its memory */

    /* The rest are for a turn of a loop. */
    int32_t carried_from; /* the buffer whose value it has in the next turn, or -1 */
    uint32_t is_window;   /* it is a part of a buffer, whose place is known only at the launch */
    int64_t step;         /* by which that moves in each turn */
} clr_buffer_traits;

typedef enum clr_version_kind {
    CLR_INITIAL,   /* what its memory held before the batch */
    CLR_UNDEFINED, /* it has no memory, and has not been written */
    CLR_COMPUTED,  /* one operation gives all of it */
    CLR_PATCHED    /* the previous version, with one region replaced */
} clr_version_kind;

/* Why a version is stored. explain.c has the words for each. */
typedef enum clr_store_reason {
    CLR_NOT_STORED,
    CLR_IS_REFERRED_TO,
    CLR_IS_A_TOTAL,
    CLR_IS_REUSED,
    CLR_FILLS_A_KERNEL,
    CLR_IS_PATCHED,
    CLR_IS_RESHAPED,
    CLR_IS_GATHERED,
    CLR_GOES_TO_BLAS,
    CLR_IS_OVERWRITTEN
} clr_store_reason;

/* An operand, over its reader's domain. */
typedef struct clr_read {
    clr_input_kind kind;
    claret_dtype dtype;
    int source; /* a version, or a number's place on the tape */
    clr_address address;
} clr_read;

/* What it takes to compute one element of a version from stored ones. */
typedef struct clr_expense {
    double cost;   /* in additions */
    double useful; /* the part of that which is not spent on patches that lie elsewhere */
    int weight;    /* of the code */
    int loads, depth;
} clr_expense;

/* Memory that a version starts, and that later patches may update in place. */
typedef struct clr_storage {
    int last_load, last_store; /* lists of clr_touch, or -1 */
    int first_stage, last_stage;
    int block;
    bool is_final; /* it holds a result */
    bool is_needed;
} clr_storage;

typedef struct clr_version {
    clr_version_kind kind;
    int buffer; /* of the batch, or -1 */
    int64_t bytes, item;
    claret_dtype dtype;
    int previous; /* of a patch */

    clr_taped_statement operation;
    int arity;
    clr_total total;      /* of a reduction */
    bool is_unrolled;     /* a short reduction, which is elementwise work */
    int64_t split_stride; /* between its partial totals */

    bool is_needed, is_result;
    int read_count;
    double evaluations; /* of single elements, by all its readers */
    clr_expense expense;
    double covered;       /* the part of the buffer that has a value */
    bool is_inlinable;    /* a patch that can be computed together with what lies under it */
    bool is_out_of_place; /* a stored patch that writes all of a new block */
    bool stays_in_place;
    bool outlasts_original; /* a stored copy, which has to be read in place of its source */
    clr_store_reason reason;
    int head; /* the version whose storage it is in, or -1 while it is in none */
    clr_storage storage;

    clr_span span;
    clr_domain domain;
    clr_address address; /* where its elements lie in the buffer */
    clr_read reads[CLR_MOST_ARITY];
} clr_version;

/* A stage's load or store, in the list of its storage. */
typedef struct clr_touch {
    int stage, reference, next;
} clr_touch;

typedef struct clr_planner {
    const clr_tape *batch;
    const clr_buffer_traits *traits;
    const bool
        *varies; /* for a turn of a loop, whether each number differs between turns; or NULL */
    const claret_device *device;
    /* For a mesh: each load keeps all its bounds, and a stage's stores lie on the same cells. */
    bool keeps_places;
    clr_tuning tuning;
    bool groups_may_meet; /* on this queue, whose launches then share the counters */

    clr_version *versions;
    int *results; /* each buffer's last version */
    clr_stage *stages;
    clr_touch *touches;
    int64_t *temporaries; /* the bytes of the blocks that follow the buffers' own */
    size_t version_count, stage_count, touch_count, temporary_count;
    size_t version_room, stage_room, touch_room, temporary_room;
    bool must_restart; /* a version that was passed over has to be stored after all */
} clr_planner;

/* The caller sets the fields before the tuning, and frees the planner, after a failure too. */
CLARET_MUST_USE claret_status clr_plan_batch(clr_planner *planner);
void clr_planner_free(clr_planner *planner);

static inline clr_region clr_written_region(const clr_version *version)
{
    return (clr_region){&version->domain, &version->address, NULL, version->item};
}

static inline bool clr_is_in_place(const clr_version *version)
{
    return version->kind == CLR_PATCHED && !version->is_out_of_place;
}

/* The steps, in order. */

CLARET_MUST_USE claret_status clr_make_versions(clr_planner *planner);

/* It keeps earlier choices, so it may be called again after clr_store_version. */
void clr_choose_stored(clr_planner *planner);
void clr_store_version(clr_planner *planner, int index, clr_store_reason reason);
/* Makes a patch write a new block, if that is cheaper than saving what it would overwrite. */
bool clr_move_out_of_place(clr_planner *planner, int index);
/* The loops over a patched version's whole buffer. */
bool clr_cover_version(clr_domain *domain, clr_address *address, const clr_planner *planner,
                       int index);

/* Makes `stage` compute and store one version, and sets that version's head. */
void clr_expand_version(clr_stage *stage, clr_planner *planner, int index);

CLARET_MUST_USE claret_status clr_partition(clr_planner *planner);
CLARET_MUST_USE claret_status clr_allocate_blocks(clr_planner *planner);

#endif
