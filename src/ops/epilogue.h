/* Device code that works further on the results of a fused expression, in the same kernel. */
#ifndef CLR_OPS_EPILOGUE_H
#define CLR_OPS_EPILOGUE_H

#include "patterns/skeleton.h"

/* The source defines element(PREQUEL_PARAMETERS, outputs...), and gets the expression's results
 * from prequel(PREQUEL_ARGUMENTS, results...). */
typedef struct clr_epilogue {
    const char *name; /* for profiles; it stands for the source in the kernel's key */
    const char *source;
    const char *definitions; /* optional; they come before the source */
    const clr_pointer *pointers;
    size_t pointer_count;

    /* Set by clr_epilogue_follow. */
    const clr_elements *prequel;
    clr_snippet snippet;
} clr_epilogue;

/* The result lasts as long as both arguments. The prequel has no pointers and no position. */
clr_elements clr_epilogue_follow(clr_epilogue *epilogue, const clr_elements *prequel);

#endif
