/* Converts between arrays as files hold them and as a kernel's parameter takes them. */
#ifndef CLI_RUN_ARRAYS_H
#define CLI_RUN_ARRAYS_H

#include <claret/claret.h>

/* Two views of the same memory. They differ where a file's last axis holds a vector's lanes. */
typedef struct cli_array {
    claret_array *in_file, *passed;
} cli_array;

/* Without `may_cast`, another type of number is an error. Free the array after a failure too. */
int cli_array_adapt(cli_array *out, const claret_array *loaded, const claret_parameter *parameter,
                    bool may_cast);
int cli_array_zeros(cli_array *out, claret_queue *queue, claret_dtype dtype, claret_shape shape);
void cli_array_free(cli_array *array);

/* The type of a vector's lanes; any other type itself. */
claret_dtype cli_lane_dtype(claret_dtype dtype);

#endif
