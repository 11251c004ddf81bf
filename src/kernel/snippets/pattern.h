/* A user's pattern is a map, reduction, scan, sort or histogram that is given as snippets of OpenCL
 * C. This holds the snippets, and what was learnt by reading them. */
#ifndef CLR_KERNEL_SNIPPETS_PATTERN_H
#define CLR_KERNEL_SNIPPETS_PATTERN_H

#include "kernel/kernel.h"
#include "kernel/snippets/macros.h"
#include "patterns/skeleton.h"

#include <claret/pattern.h>

/* The snippets that a pattern may have, in the order in which they run. */
typedef enum clr_part {
    CLR_BEFORE,
    CLR_OPERATION,
    CLR_INPUT,
    CLR_SEGMENT,
    CLR_KEY,
    CLR_BIN,
    CLR_WEIGHT,
    CLR_AFTER,
    CLR_OUTPUT_PART,
    CLR_COMBINE,
    CLR_NEUTRAL,
    CLR_PART_COUNT
} clr_part;

const char *clr_part_name(clr_part part);
const char *clr_pattern_kind_name(claret_pattern_kind kind);

static inline bool clr_suits_bins(claret_dtype dtype)
{
    return (clr_is_integer(dtype) || clr_is_float(dtype)) && claret_dtype_size(dtype) >= 4;
}

/* The snippets that see the parameters make up two functions. */
typedef enum clr_snippet_phase {
    CLR_ELEMENT_PHASE,
    CLR_OUTPUT_PHASE,
    CLR_PHASE_COUNT
} clr_snippet_phase;

/* What a phase does with an array; none of these if it never names it. */
enum {
    CLR_USED_AT_I = 1,
    CLR_USED_ELSEWHERE = 2,
    CLR_READ = 4,
    CLR_WRITTEN = 8,     /* it may be */
    CLR_OVERWRITTEN = 16 /* at i, for certain */
};

typedef struct clr_uses {
    uint8_t of[CLR_MOST_ARGUMENTS];
    bool branches;   /* something may be skipped */
    bool needs_i;    /* other than in x[i] */
    bool needs_last; /* last_item */
} clr_uses;

/* A type as the caller spells it. */
typedef struct clr_spelled_type {
    const char *name;
    claret_dtype dtype;    /* 0 for void */
    claret_dtype stand_in; /* of the same layout, with a name that the skeletons can use */
} clr_spelled_type;

/* The scalars of every kernel start with these. */
enum { CLR_LENGTH_WORD, CLR_START_WORD, CLR_STEP_WORD, CLR_COUNT_WORD, CLR_OWN_WORDS };

struct claret_pattern {
    clr_refs refs;
    claret_pattern_info info;
    clr_text name, declaration, source, total_name;
    clr_hash key;
    bool ordered;
    claret_dtype index_dtype;

    clr_parameters parameters;
    clr_spelled_type types[CLR_MOST_ARGUMENTS], total;
    uint8_t first_word[CLR_MOST_ARGUMENTS]; /* of a scalar */
    size_t word_count;

    clr_translation_unit preamble;
    char *parts[CLR_PART_COUNT];
    clr_macros macros;
    clr_uses uses[CLR_PHASE_COUNT];
    /* The compiler did not bear out `uses`, so the snippets are to be taken as they are. */
    atomic_bool as_written;
    clr_guest guest;
};

static inline unsigned clr_pattern_uses_of(const claret_pattern *pattern, size_t index)
{
    return pattern->uses[CLR_ELEMENT_PHASE].of[index] | pattern->uses[CLR_OUTPUT_PHASE].of[index];
}

/* arguments.c: refuses a default length if this parameter, with `count` elements, casts doubt on
 * it. `source_uses` are those of the array that the default was taken from. */
CLARET_MUST_USE claret_status clr_check_default_length(const claret_pattern *pattern, size_t index,
                                                       int64_t count, clr_default_size size,
                                                       unsigned source_uses);

/* uses.c */

/* Fills in `macros` and `uses`. */
CLARET_MUST_USE claret_status clr_pattern_find_uses(claret_pattern *pattern);
/* Assumes that each array may be used in any way, which holds without reading the snippets. */
void clr_assume_any_use(clr_uses *uses, const claret_pattern *pattern);
/* The array that starts `x[i]` here, or else the count of parameters. */
size_t clr_array_at_i(const clr_parameters *parameters, const clr_c_token *token);

/* work_items.c: refuses snippets that call get_global_id or its like, directly or through the
 * preamble. `parts` has the tokens of each clr_part. */
CLARET_MUST_USE claret_status clr_refuse_work_item_calls(const clr_c_tokens *parts,
                                                         const clr_c_tokens *preamble);

/* types.c */

/* Fills in the parameters and the types, and reads the preamble behind the structs they need. */
CLARET_MUST_USE claret_status clr_pattern_declare(claret_pattern *pattern,
                                                  const claret_pattern_spec *spec);

#endif
