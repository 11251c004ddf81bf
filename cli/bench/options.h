/* The command line of `claret bench`. */
#ifndef CLI_BENCH_OPTIONS_H
#define CLI_BENCH_OPTIONS_H

#include <claret/claret.h>

typedef struct bench_options {
    const char *device;
    claret_dtype dtype;
    int size;      /* log2 of the elements; 0 for the device's default */
    uint64_t rows; /* a bit for each of bench_rows */
    bool speed, launch, scaling, cache;
    bool json;
} bench_options;

/* These return as cli_parse does. */
int bench_read_size(int *out, const char *word);
int bench_options_parse(bench_options *options, int argc, char **argv);

#endif
