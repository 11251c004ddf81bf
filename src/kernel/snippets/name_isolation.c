/* Writes a user's snippets as functions, and keeps their names apart from the skeleton's. The
 * user's text comes first, so that none of the skeleton's macros reach it. Its own macros are
 * undone after it, and any name that the skeleton will declare is renamed within it. */
#include "kernel/snippets/specialization.h"

#include "base/alloc.h"

#include <strings.h>

static const char function[] = "static inline __attribute__((always_inline))";

/* A value is passed by its address, so its x[i] becomes x[0], which keeps every column. */
static void index_values_at_zero(clr_text *source, size_t start, const clr_instance *instance)
{
    const clr_parameters *parameters = &instance->pattern->parameters;
    clr_c_tokens tokens = {0};
    source->failed = source->failed || clr_c_tokens_read(&tokens, source->data + start);
    for (const clr_c_token *at = tokens.first; at < tokens.end; at++) {
        size_t index = clr_array_at_i(parameters, at);
        if (index < parameters->count && instance->specialization.roles[index].kind == CLR_AS_VALUE)
            source->data[at[2].start - source->data] = '0';
    }
    clr_c_tokens_free(&tokens);
}

/* What closes a snippet counts as its next line, since that is where a compiler misses things. */
static void write_part(clr_text *source, const clr_instance *instance, clr_part part,
                       const char *opening, const char *closing)
{
    const char *text = instance->pattern->parts[part];
    if (!text) return;
    clr_text_printf(source, "%s\n", opening);
    clr_write_line_directive(source, 1, clr_part_name(part));
    size_t start = source->length;
    clr_text_add(source, text);
    if (part <= CLR_OUTPUT_PART) index_values_at_zero(source, start, instance);
    clr_text_printf(source, "\n%s\n", closing);
}

static void write_length(clr_text *source, const claret_pattern *pattern, const char *name)
{
    for (size_t i = 0; i < pattern->parameters.count; i++)
        if (strcmp(pattern->parameters.items[i].name, name) == 0) return;
    clr_text_printf(source, "#ifndef %s\nconst %s %s = clr_length;\n#endif\n", name,
                    claret_dtype_c_name(pattern->index_dtype), name);
}

static void open_phase(clr_text *source, const clr_instance *instance, clr_snippet_phase phase)
{
    const claret_pattern *pattern = instance->pattern;
    bool is_output = phase == CLR_OUTPUT_PHASE;
    clr_write_line_directive(source, 1, "parameters");
    clr_text_printf(source, "%s void %s(%s i, long clr_length", function,
                    is_output ? "clr_output" : "clr_element",
                    claret_dtype_c_name(pattern->index_dtype));
    for (size_t i = 0; i < pattern->parameters.count; i++) {
        const claret_parameter *parameter = &pattern->parameters.items[i];
        const clr_role *role = &instance->specialization.roles[i];
        if (!clr_phase_takes(instance, phase, i)) continue;
        bool is_array = clr_is_pointer(parameter);
        bool writes = role->writes && instance->uses[phase].of[i] & CLR_WRITTEN;
        clr_text_printf(source, ", %s%s%s %s%s", role->kind == CLR_AS_POINTER ? "__global " : "",
                        is_array && !writes ? "const " : "", parameter->type, is_array ? "*" : "",
                        parameter->name);
    }
    clr_text_add(source, is_output ? ", clr_total item, clr_total prev_item, clr_total last_item"
                                   : ", clr_total *clr_result, long *clr_mark");
    clr_text_add(source, ")\n{\n");
    write_length(source, pattern, "n");
    if (pattern->info.kind == CLARET_PATTERN_SCAN) write_length(source, pattern, "N");
}

static void write_element_phase(clr_text *source, const clr_instance *instance)
{
    open_phase(source, instance, CLR_ELEMENT_PHASE);
    clr_text_add(source, "do {");
    write_part(source, instance, CLR_BEFORE, "", ";");
    write_part(source, instance, CLR_OPERATION, "do {", ";} while (0);");
    write_part(source, instance, CLR_INPUT, "*clr_result = (", ");");
    write_part(source, instance, CLR_SEGMENT, "*clr_mark = !!(", ");");
    write_part(source, instance, CLR_KEY, "*clr_result = (", ");");
    write_part(source, instance, CLR_BIN, "*clr_mark = (", ");");
    write_part(source, instance, CLR_WEIGHT, "*clr_result = (", ");");
    write_part(source, instance, CLR_AFTER, "", ";");
    clr_text_add(source, "} while (0); }\n");
}

static void write_alias(clr_text *source, const clr_spelled_type *type, const char *stem,
                        int number)
{
    clr_text_printf(source, "typedef %s %s%.*d;\n", type->name, stem, number >= 0,
                    CLR_MAX(number, 0));
    if (type->stand_in == type->dtype) return;
    size_t bytes = claret_dtype_size(type->dtype);
    clr_text_printf(
        source, "typedef char clr_check%d_the_dtype_has_%zu_bytes[sizeof(%s) == %zu ? 1 : -1];\n",
        number + 1, bytes, type->name, bytes);
}

void clr_write_callers_text(clr_text *source, const clr_instance *instance)
{
    const claret_pattern *pattern = instance->pattern;
    clr_text_add(source, pattern->preamble.text.data);
    clr_write_line_directive(source, 1, "types");
    write_alias(source, &pattern->total, "clr_total", -1);
    for (size_t i = 0; i < pattern->parameters.count; i++)
        write_alias(source, &pattern->types[i], "clr_spelled_type", (int)i);
    if (pattern->parts[CLR_COMBINE]) {
        clr_text_add(source, function);
        write_part(source, instance, CLR_COMBINE,
                   " clr_total clr_combine(clr_total a, clr_total b) { return (", "); }");
        clr_text_add(source, function);
        write_part(
            source, instance, CLR_NEUTRAL,
            " clr_total clr_neutral(void) { clr_total clr_result =", "; return clr_result; }");
    }
    if (clr_runs_phase(&instance->specialization, CLR_ELEMENT_PHASE))
        write_element_phase(source, instance);
    if (!clr_runs_phase(&instance->specialization, CLR_OUTPUT_PHASE)) return;
    open_phase(source, instance, CLR_OUTPUT_PHASE);
    write_part(source, instance, CLR_OUTPUT_PART, "do {", ";} while (0); }");
}

static bool is_reserved(const clr_c_token *name)
{
    return strncasecmp(name->start, "clr_", 4) == 0 || strncasecmp(name->start, "claret_", 7) == 0;
}

/* Whether this declares a name for the whole file. It may err towards yes, but not for a name that
 * is OpenCL's. */
static bool declares(const clr_c_token *name, int nesting, bool in_enum)
{
    if (!clr_c_token_is_name(name) || *name->start == '_' || is_reserved(name) ||
        clr_c_token_in(name, "struct union enum else int uint long ulong float double"))
        return false;
    if (name->in_directive) return clr_c_token_in(name - 1, "}") && name[1].starts_line;
    if (in_enum) return nesting == 1 && clr_c_token_in(name - 1, "{ ,");
    if (nesting == 1 && clr_c_token_in(name - 1, "("))
        return strncmp(name[-2].start, "DEFINE_", 7) == 0;
    return !nesting && clr_c_token_in(name + 1, "( [ { = , ;");
}

static void write_renames(clr_text *source, clr_text *undo, const clr_c_tokens *host,
                          const clr_macros *macros)
{
    int nesting = 0;
    bool in_enum = false;
    for (const clr_c_token *at = host->first; at < host->end; at++) {
        int length = (int)at->length;
        if (declares(at, nesting, in_enum) && !clr_macros_have(macros, at)) {
            clr_text_printf(source, "#define %.*s own_%.*s_\n", length, at->start, length,
                            at->start);
            clr_text_printf(undo, "#undef %.*s\n", length, at->start);
        }
        if (at->in_directive) continue;
        nesting += clr_c_token_nesting(at);
        if (!nesting && clr_c_token_in(at, "enum ; }")) in_enum = clr_c_token_in(at, "enum");
    }
}

/* The driver may have a macro of the same name, which the skeleton needs back. Those of our own
 * headers stay, as their guards must. */
static void save_macros(clr_text *source, clr_text *undo, const clr_macros *macros)
{
    for (size_t i = 0; i < macros->count; i++) {
        if (is_reserved(&macros->items[i].name)) continue;
        int length = (int)macros->items[i].name.length;
        const char *name = macros->items[i].name.start;
        clr_text_printf(source, "#pragma push_macro(\"%.*s\")\n", length, name);
        clr_text_printf(undo, "#undef %.*s\n#pragma pop_macro(\"%.*s\")\n", length, name, length,
                        name);
    }
}

void clr_write_isolated_text(clr_text *source, const char *host, const void *instance)
{
    const clr_macros *macros = &((const clr_instance *)instance)->pattern->macros;
    clr_text undo = {0};
    clr_c_tokens tokens;
    source->failed |= clr_c_tokens_read(&tokens, host) != CLARET_OK;
    clr_text_add(source,
                 "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n");
    write_renames(source, &undo, &tokens, macros);
    save_macros(source, &undo, macros);
    clr_write_callers_text(source, instance);
    clr_write_line_directive(source, 1, "claret");
    clr_text_add(source, clr_text_string(&undo));
    source->failed |= undo.failed;
    clr_text_free(&undo);
    clr_c_tokens_free(&tokens);
}
