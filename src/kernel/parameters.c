/* Lists of a kernel's parameters: reading them from stored signatures, comparing them with a
 * declaration, renaming them, and printing them for messages. */
#include "kernel/parameters.h"

#include "array/dtype.h"
#include "base/alloc.h"
#include "program/kernel.h"

claret_status clr_parameters_add(clr_parameters *list, claret_parameter parameter)
{
    if (list->count == CLR_MOST_ARGUMENTS)
        return clr_fail(CLARET_ERROR_LIMIT, "a kernel may have %d parameters", CLR_MOST_ARGUMENTS);
    CLR_TRY(clr_reserve(&list->items, &list->capacity, list->count + 1, sizeof parameter));
    parameter.name = clr_strndup(parameter.name, strlen(parameter.name));
    parameter.type = clr_strndup(parameter.type, strlen(parameter.type));
    list->items[list->count++] = parameter;
    return parameter.name && parameter.type ? CLARET_OK : CLARET_ERROR_MEMORY;
}

void clr_parameters_free(clr_parameters *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free((void *)list->items[i].name);
        free((void *)list->items[i].type);
    }
    free(list->items);
    *list = (clr_parameters){0};
}

static claret_status add_stored(clr_parameters *list, char *line)
{
    enum { KIND = 1, WRITES, DTYPE, BYTES, TYPE, NAME, FIELDS };
    const char *fields[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        fields[i] = strsep(&line, "\t");
    long kind = fields[NAME] ? strtol(fields[KIND], NULL, 10) : 0;
    bool can_write = kind == CLARET_PARAMETER_GLOBAL || kind == CLARET_PARAMETER_IMAGE;
    if (kind < CLARET_PARAMETER_VALUE || kind > CLARET_PARAMETER_SAMPLER ||
        (*fields[WRITES] == '1' && !can_write))
        return clr_fail(CLARET_ERROR_FORMAT, "the program's stored signatures are damaged");
    claret_parameter parameter = {.name = fields[NAME],
                                  .type = fields[TYPE],
                                  .kind = (claret_parameter_kind)kind,
                                  .bytes = strtoull(fields[BYTES], NULL, 10),
                                  .writes = *fields[WRITES] == '1'};
    CLR_TRY(clr_find_c_dtype(&parameter.dtype, fields[DTYPE]));
    if (parameter.dtype) parameter.bytes = claret_dtype_size(parameter.dtype);
    return clr_parameters_add(list, parameter);
}

claret_status clr_parameters_from_signatures(clr_parameters *list, const char *signatures,
                                             const char *kernel)
{
    size_t length = strlen(kernel);
    const char *at = signatures;
    while ((at = strstr(at, "\nK\t")) &&
           (strncmp(at += 3, kernel, length) != 0 || at[length] != '\n')) {}
    for (at = at ? at + length : ""; strncmp(at, "\nP\t", 3) == 0; at += length) {
        length = strcspn(++at, "\n");
        char *line = clr_strndup(at, length);
        claret_status status = line ? add_stored(list, line) : CLARET_ERROR_MEMORY;
        free(line);
        CLR_TRY(status);
    }
    return CLARET_OK;
}

claret_status clr_parameters_check_against(const clr_parameters *declared,
                                           const clr_parameters *known)
{
    for (size_t i = 0; i < known->count; i++) {
        const claret_parameter *ours = &declared->items[i], *theirs = &known->items[i];
        bool by_value = ours->kind == CLARET_PARAMETER_VALUE;
        if (ours->kind == theirs->kind &&
            (!by_value || !theirs->bytes || ours->bytes == theirs->bytes))
            continue;
        clr_text actual = {0};
        clr_write_parameter(&actual, theirs);
        clr_error_record("the declaration of %s does not fit the kernel's \"%s\"", ours->name,
                         clr_text_string(&actual));
        clr_text_free(&actual);
        return CLARET_ERROR_TYPE;
    }
    return CLARET_OK;
}

claret_status clr_parameters_rename(clr_parameters *list, claret_strings names)
{
    if (names.count > list->count || (names.count && !names.items))
        return clr_fail(CLARET_ERROR_VALUE, "%zu names were given for %zu parameters", names.count,
                        list->count);
    for (size_t i = 0; i < names.count; i++) {
        if (!names.items[i]) continue;
        char *name = clr_strndup(names.items[i], strlen(names.items[i]));
        if (!name) return CLARET_ERROR_MEMORY;
        free((void *)list->items[i].name);
        list->items[i].name = name;
    }
    for (size_t i = 0; i < list->count; i++)
        for (size_t k = 0; k < i && *list->items[i].name; k++)
            if (strcmp(list->items[i].name, list->items[k].name) == 0)
                return clr_fail(CLARET_ERROR_VALUE, "two parameters are named %s",
                                list->items[i].name);
    return CLARET_OK;
}

void clr_write_parameter(clr_text *out, const claret_parameter *parameter)
{
    const char *qualifiers = "";
    switch (parameter->kind) {
    case CLARET_PARAMETER_GLOBAL:
        qualifiers = parameter->writes ? "global " : "global const ";
        break;
    case CLARET_PARAMETER_CONSTANT: qualifiers = "constant "; break;
    case CLARET_PARAMETER_LOCAL: qualifiers = "local "; break;
    case CLARET_PARAMETER_IMAGE:
        qualifiers = parameter->writes ? "write_only " : "read_only ";
        break;
    default: break;
    }
    clr_text_printf(out, "%s%s %s%s", qualifiers, parameter->type,
                    clr_is_pointer(parameter) ? "*" : "", parameter->name);
}
