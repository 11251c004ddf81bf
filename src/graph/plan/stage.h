/* A stage: one loop nest, and the instructions that each of its points runs. */
#ifndef CLR_GRAPH_PLAN_STAGE_H
#define CLR_GRAPH_PLAN_STAGE_H

#include "expr/reducer.h"
#include "graph/plan/regions.h"

typedef enum clr_instruction_kind {
    /* The operands of these are not instructions. */
    CLR_DO_LOAD,     /* a reference */
    CLR_DO_DRAW,     /* the reference of its position, and its first number's place */
    CLR_DO_POSITION, /* a reference, whose address is the value */
    CLR_DO_NUMBER,   /* a number's place on the tape */
    CLR_DO_ZERO,
    CLR_DO_INSIDE, /* whether the point is within these bounds */
    CLR_DO_TOTAL,  /* a reduction's result, as it is stored */

    CLR_DO_GATHER, /* loads so many bytes beyond the address of the reference `op` */
    CLR_DO_DECODE, /* bool and float16 are not computed in the form in which they are stored */
    CLR_DO_ENCODE,
    CLR_DO_CAST,
    CLR_DO_APPLY
} clr_instruction_kind;

typedef struct clr_instruction {
    uint8_t kind;
    uint8_t dtype; /* 0 for a partial total */
    uint8_t arity; /* the operands that are instructions */
    uint8_t phase; /* how many reductions it comes after */
    int32_t op;    /* of an operation; the kind of reducer, for a partial total */
    int32_t args[CLR_MOST_ARITY];
} clr_instruction;

/* A load or a store. */
typedef struct clr_reference {
    int head;    /* the version whose storage it is in, or -1 for a position */
    int version; /* that it stores */
    int value;   /* the instruction that it stores, or -1 for a load */
    int bounds;  /* outside which a load gives 0, or -1 */
    claret_dtype dtype;
    int64_t item, split_stride;
    bool is_per_row;  /* it belongs to a reduction's results, and not to its elements */
    bool is_gathered; /* it may touch any of its storage */
    bool is_used;
    /* In a loop that is walked: the store whose value of the turn before this load reads,
     * whether a store is needed only in the last turn, and whether it goes through local memory. */
    const struct clr_reference *carrier;
    bool is_stored_last, is_in_a_tile;
    clr_span span;
    clr_address address;
} clr_reference;

/* A Gram matrix is the product of a matrix and its own transpose. */
typedef enum clr_product_kind {
    CLR_NO_PRODUCT,
    CLR_OWN_PRODUCT,
    CLR_BLAS_PRODUCT,
    CLR_BLAS_GRAM
} clr_product_kind;

typedef struct clr_total {
    clr_reducer_kind reducer;
    int divisor;         /* a number's place on the tape */
    bool is_partial;     /* it is stored unfinished, for a later stage to combine */
    bool takes_totals;   /* it is that later stage */
    int value, position; /* instructions, in a stage; of a product, its left and right factors */
    clr_product_kind product;
    int64_t span; /* a product's terms for each partial total */
    int phase;
    bool is_used;
} clr_total;

typedef struct clr_stage {
    clr_domain domain;
    bool reduces;
    clr_instruction *instructions;
    clr_reference *references;
    clr_bounds *bounds;
    clr_total *totals;
    size_t instruction_count, reference_count, bounds_count, total_count;
    size_t instruction_room, reference_room, bounds_room, total_room;
    int weight;     /* of the code, which decides how long it takes to compile */
    int tile_turns; /* that a walk's tiles hold, or 0 */
    bool failed;    /* for lack of memory; the functions below then give 0 */
} clr_stage;

void clr_stage_clear(clr_stage *stage);
void clr_stage_free(clr_stage *stage);

/* Each gives the index of the new item, or of an equal one that is there already. */
int clr_stage_add(clr_stage *stage, clr_instruction instruction);
int clr_stage_add_bounds(clr_stage *stage, const clr_bounds *bounds);
int clr_stage_add_reference(clr_stage *stage, const clr_reference *reference);
int clr_stage_add_total(clr_stage *stage, const clr_total *total);
/* An equal load's index, or -1. */
int clr_stage_find_load(const clr_stage *stage, const clr_reference *load);

/* A product is its stage's only total. */
static inline clr_product_kind clr_product_of(const clr_stage *stage)
{
    return stage->total_count ? stage->totals->product : CLR_NO_PRODUCT;
}

static inline bool clr_is_store(const clr_reference *reference)
{
    return reference->value >= 0;
}

static inline clr_region clr_reference_region(const clr_stage *stage,
                                              const clr_reference *reference)
{
    return (clr_region){&stage->domain, &reference->address,
                        reference->bounds < 0 ? NULL : &stage->bounds[reference->bounds],
                        reference->item};
}

/* The reference that an instruction goes through, or -1. */
static inline int clr_reference_of(const clr_instruction *instruction)
{
    if (instruction->kind == CLR_DO_GATHER) return instruction->op;
    return instruction->kind <= CLR_DO_POSITION ? instruction->args[0] : -1;
}

static inline bool clr_spans_meet(clr_span a, clr_span b)
{
    return a.low < b.high && b.low < a.high;
}

/* Marks the instructions that those already marked need. A total's own operands are left out, since
 * they belong to an earlier phase. */
void clr_stage_mark_operands(const clr_stage *stage, bool *marks);

/* About how many additions an operation takes. */
int clr_operation_cost(int op, claret_dtype dtype);
/* The weight of its code, for that cost. */
static inline int clr_code_weight(int cost)
{
    return 1 + cost / 5;
}

#endif
