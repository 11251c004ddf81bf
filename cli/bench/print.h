/* The benchmark's report as text. */
#ifndef CLI_BENCH_PRINT_H
#define CLI_BENCH_PRINT_H

#include <jansson.h>

void bench_print(const json_t *report);

#endif
