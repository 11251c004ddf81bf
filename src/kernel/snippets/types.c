/* A pattern's parameters and types, and the preamble that declares them. */
#include "kernel/snippets/pattern.h"

#include "base/alloc.h"

#include <stdio.h>

/* One pointer is kept for an ordered reduction's result. */
enum { MOST_ARRAYS = CLR_MOST_POINTERS - 1 };

typedef struct declarer {
    claret_pattern *pattern;
    const claret_pattern_spec *spec;
    clr_parameters named; /* spec->types, as the parser wants them */
    claret_dtype *structs;
    size_t struct_count, capacity;
} declarer;

static bool is_struct(claret_dtype dtype)
{
    return claret_dtype_kind(dtype) == CLARET_KIND_STRUCT;
}

static claret_status add_struct(declarer *d, claret_dtype dtype)
{
    CLR_TRY(clr_reserve(&d->structs, &d->capacity, d->struct_count + 1, sizeof dtype));
    d->structs[d->struct_count++] = dtype;
    return CLARET_OK;
}

static claret_status read_named_types(declarer *d)
{
    claret_type_names types = d->spec->types;
    if (types.count) CLR_REQUIRE(types.items);
    for (size_t i = 0; i < types.count; i++) {
        const char *name = types.items[i].name;
        claret_dtype dtype = types.items[i].dtype;
        if (!name || !clr_is_identifier(name, strlen(name)))
            return clr_fail(CLARET_ERROR_VALUE, "type %zu needs an identifier as its name", i + 1);
        CLR_TRY(clr_dtype_check(dtype));
        CLR_TRY(
            clr_parameters_add(&d->named, (claret_parameter){.name = "",
                                                             .type = name,
                                                             .dtype = is_struct(dtype) ? 0 : dtype,
                                                             .bytes = claret_dtype_size(dtype)}));
    }
    return CLARET_OK;
}

/* The caller's names end with the caller's text, so the skeletons know such a type as `alias`. */
static claret_status set_type(declarer *d, clr_spelled_type *type, bool is_named, const char *alias)
{
    type->stand_in = type->dtype;
    if (!is_named && !is_struct(type->dtype)) return CLARET_OK;
    if (!is_named) CLR_TRY(add_struct(d, type->dtype));
    return claret_dtype_struct(&type->stand_in, alias,
                               &(claret_field){.name = "value", .dtype = type->dtype}, 1);
}

static claret_status find_parameter_type(declarer *d, size_t index)
{
    clr_spelled_type *type = &d->pattern->types[index];
    type->name = d->pattern->parameters.items[index].type;
    for (size_t i = 0; i < d->spec->types.count && !type->dtype; i++)
        if (strcmp(d->spec->types.items[i].name, type->name) == 0)
            type->dtype = d->spec->types.items[i].dtype;
    bool is_named = type->dtype != 0;
    const char *space = strchr(type->name, ' ');
    if (!is_named) CLR_TRY(clr_find_c_dtype(&type->dtype, space ? space + 1 : type->name));
    char alias[32];
    snprintf(alias, sizeof alias, "clr_spelled_type%zu", index);
    return set_type(d, type, is_named, alias);
}

static claret_status find_total_type(declarer *d)
{
    claret_pattern *pattern = d->pattern;
    claret_dtype dtype = d->spec->dtype ? d->spec->dtype : CLARET_I32;
    const char *name = NULL;
    for (size_t i = 0; i < d->spec->types.count && !name; i++)
        if (d->spec->types.items[i].dtype == dtype) name = d->spec->types.items[i].name;
    clr_text_add(&pattern->total_name, name ? name : claret_dtype_c_name(dtype));
    CLR_TRY(clr_text_status(&pattern->total_name));
    pattern->total = (clr_spelled_type){.name = pattern->total_name.data, .dtype = dtype};
    return set_type(d, &pattern->total, name != NULL, "clr_total");
}

static claret_status check_parameter(const claret_pattern *pattern,
                                     const claret_parameter *parameter)
{
    clr_c_token name = {.start = parameter->name, .length = strlen(parameter->name)};
    bool is_scan = pattern->info.kind == CLARET_PATTERN_SCAN;
    if (clr_c_token_in(&name, is_scan ? "i item prev_item last_item" : "i") ||
        strncmp(parameter->name, "clr_", 4) == 0)
        return clr_fail(CLARET_ERROR_VALUE, "the name %s is taken, so no parameter can have it",
                        parameter->name);
    if (parameter->kind > CLARET_PARAMETER_GLOBAL)
        return clr_fail(CLARET_ERROR_TYPE, "parameter %s must be a value or a global pointer",
                        parameter->name);
    return CLARET_OK;
}

static claret_status read_parameters(declarer *d)
{
    claret_pattern *pattern = d->pattern;
    clr_parameters *list = &pattern->parameters;
    const char *text = d->spec->parameters ? d->spec->parameters : "";
    CLR_TRY(clr_parameters_from_declaration(list, text, &d->named));
    CLR_TRY(clr_parameters_rename(list, (claret_strings){0})); /* refuses a repeated name */
    size_t arrays = 0;
    pattern->word_count = CLR_OWN_WORDS;
    for (size_t i = 0; i < list->count; i++) {
        const claret_parameter *parameter = &list->items[i];
        CLR_TRY(check_parameter(pattern, parameter));
        CLR_TRY(find_parameter_type(d, i));
        pattern->first_word[i] = (uint8_t)pattern->word_count;
        if (clr_is_pointer(parameter))
            arrays++;
        else
            pattern->word_count += (parameter->bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    }
    if (arrays <= MOST_ARRAYS && pattern->word_count <= CLR_MOST_SCALARS) return CLARET_OK;
    return clr_fail(CLARET_ERROR_LIMIT,
                    "a pattern may take %d arrays, and values that fill %d words of eight bytes",
                    MOST_ARRAYS, CLR_MOST_SCALARS - CLR_OWN_WORDS);
}

static claret_status declare(declarer *d)
{
    const claret_pattern_spec *spec = d->spec;
    if (spec->structs.count) CLR_REQUIRE(spec->structs.items);
    for (size_t i = 0; i < spec->structs.count; i++)
        CLR_TRY(add_struct(d, spec->structs.items[i]));
    CLR_TRY(read_named_types(d));
    CLR_TRY(read_parameters(d));
    CLR_TRY(find_total_type(d));
    claret_program_options options = {.name = "preamble",
                                      .defines = spec->defines,
                                      .include_folders = spec->include_folders,
                                      .flags = spec->flags,
                                      .structs = {d->struct_count, d->structs}};
    clr_translation_unit *unit = &d->pattern->preamble;
    CLR_TRY(clr_translation_unit_read(unit, spec->preamble ? spec->preamble : "", NULL, &options));
    clr_text_add(&unit->flags, " -w"); /* nobody would see them, and some would be ours */
    return clr_text_status(&unit->flags);
}

claret_status clr_pattern_declare(claret_pattern *pattern, const claret_pattern_spec *spec)
{
    declarer d = {.pattern = pattern, .spec = spec};
    claret_status status = declare(&d);
    clr_parameters_free(&d.named);
    free(d.structs);
    return status;
}
