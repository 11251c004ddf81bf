/* A kernel's parameters, from a stored signature or a caller's declaration. */
#ifndef CLR_KERNEL_PARAMETERS_H
#define CLR_KERNEL_PARAMETERS_H

#include "base/text.h"

#include <claret/kernel.h>

/* It owns each parameter's name and type. Start from {0}. */
typedef struct clr_parameters {
    claret_parameter *items;
    size_t count, capacity;
} clr_parameters;

/* Copies the parameter and its strings. */
CLARET_MUST_USE claret_status clr_parameters_add(clr_parameters *list, claret_parameter parameter);
void clr_parameters_free(clr_parameters *list);

/* From a program's signatures; none when the driver did not tell. */
CLARET_MUST_USE claret_status clr_parameters_from_signatures(clr_parameters *list,
                                                             const char *signatures,
                                                             const char *kernel);
/* From C text. `known`, which may be empty, explains the typedefs in it. */
CLARET_MUST_USE claret_status clr_parameters_from_declaration(clr_parameters *list,
                                                              const char *text,
                                                              const clr_parameters *known);
/* Checks that a declaration describes what the driver knows. */
CLARET_MUST_USE claret_status clr_parameters_check_against(const clr_parameters *declared,
                                                           const clr_parameters *known);
CLARET_MUST_USE claret_status clr_parameters_rename(clr_parameters *list, claret_strings names);

/* As "global const float *x". */
void clr_write_parameter(clr_text *out, const claret_parameter *parameter);

static inline bool clr_is_pointer(const claret_parameter *parameter)
{
    return parameter->kind >= CLARET_PARAMETER_GLOBAL && parameter->kind <= CLARET_PARAMETER_LOCAL;
}

#endif
