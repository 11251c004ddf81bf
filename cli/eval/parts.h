/* `claret eval --parts`: evaluates a text once for each part of a scan, and joins the results. */
#ifndef CLI_EVAL_PARTS_H
#define CLI_EVAL_PARTS_H

#include "data/bindings.h"

typedef struct cli_parts {
    const char *names;  /* "p,q": those of the text that go through in parts */
    const char *length; /* as typed, or NULL */
    cli_bindings *bindings;
    claret_queue *queue;
    /* Evaluates the text with the bindings as they are, and reports its failure. */
    int (*evaluate)(claret_bundle **results, void *details);
    void *details;
    const char *output; /* a TIFF or HDF5 file that is written in parts, or NULL */
    const claret_save_options *save;
} cli_parts;

/* Loads the other bindings too. Without an output, it gives the joined results. */
int cli_evaluate_in_parts(claret_bundle **joined, const cli_parts *parts);

#endif
