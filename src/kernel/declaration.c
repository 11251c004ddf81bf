/* Parses a list of parameters in OpenCL C, such as "global const float *x, unsigned int n". */
#include "array/dtype.h"
#include "base/alloc.h"
#include "driver/capabilities.h"
#include "kernel/parameters.h"
#include "program/tokens.h"

#include <stdio.h>
#include <string.h>

enum { WORD_SIZE = 128, MOST_WORDS = 8 };

/* One parameter's text, with its qualifiers taken out. */
typedef struct parameter_text {
    char words[MOST_WORDS][WORD_SIZE]; /* of the type, and then the name */
    size_t count;
    claret_parameter_kind space;
    bool is_const, is_written_image;
    int stars;
} parameter_text;

static bool is_one_of(const char *word, const char *list)
{
    return clr_has_extension(list, word);
}

static bool take_qualifier(parameter_text *p, const char *word)
{
    if (strncmp(word, "__", 2) == 0) word += 2;
    if (is_one_of(word, "global")) p->space = CLARET_PARAMETER_GLOBAL;
    if (is_one_of(word, "constant")) p->space = CLARET_PARAMETER_CONSTANT;
    if (is_one_of(word, "local")) p->space = CLARET_PARAMETER_LOCAL;
    p->is_const |= is_one_of(word, "const") && !p->stars;
    p->is_written_image |= is_one_of(word, "write_only read_write");
    return is_one_of(word, "global constant local private const volatile restrict restrict__ "
                           "read_only write_only read_write");
}

/* Reads up to the next comma, or the end. */
static claret_status read_parameter_text(parameter_text *p, const char **text)
{
    *p = (parameter_text){0};
    const char *last_word = NULL;
    for (const char *at = *text;;) {
        const char *last_end = at;
        clr_c_token token = clr_c_scan(&at);
        *text = token.start;
        if (!token.length || clr_c_token_in(&token, ",")) return CLARET_OK;
        if (clr_c_token_in(&token, "* \n")) {
            p->stars += *token.start == '*';
            last_word = NULL;
            continue;
        }
        /* Of "x[3]" the message shows all, and not only what follows the name. */
        if (!last_word || token.start != last_end) last_word = token.start;
        if (!clr_c_token_is_name(&token) || token.length >= WORD_SIZE || p->count == MOST_WORDS)
            return clr_fail(CLARET_ERROR_SYNTAX, "cannot read the declaration at \"%.40s\"",
                            last_word);
        char *word = p->words[p->count];
        snprintf(word, WORD_SIZE, "%.*s", (int)token.length, token.start);
        p->count += !take_qualifier(p, word);
    }
}

/* Spells "unsigned short int" as "ushort", as drivers do. */
static void spell_type(char *type, size_t size, const parameter_text *p)
{
    const char *sign = "", *tag = "", *base = NULL;
    for (size_t i = 0; i + 1 < p->count; i++) {
        const char *word = p->words[i];
        if (is_one_of(word, "unsigned signed"))
            sign = *word == 'u' ? "u" : "";
        else if (is_one_of(word, "struct union enum"))
            tag = word;
        else if (!base || strcmp(base, "int") == 0)
            base = word;
        else if (!is_one_of(word, "int long") || !is_one_of(base, "short long"))
            base = "?";
    }
    snprintf(type, size, "%s%s%s%s", tag, *tag ? " " : "", sign, base ? base : "int");
}

static claret_status find_type(claret_parameter *parameter, const clr_parameters *known)
{
    for (size_t i = 0; i < known->count; i++) {
        if (strcmp(known->items[i].type, parameter->type) != 0 || !known->items[i].bytes) continue;
        parameter->dtype = known->items[i].dtype;
        parameter->bytes = known->items[i].bytes;
        return CLARET_OK;
    }
    const char *space = strchr(parameter->type, ' ');
    claret_dtype dtype;
    CLR_TRY(clr_find_c_dtype(&dtype, space ? space + 1 : parameter->type));
    parameter->bytes = claret_dtype_size(dtype);
    parameter->dtype = claret_dtype_kind(dtype) == CLARET_KIND_STRUCT ? 0 : dtype;
    if (dtype || (clr_is_pointer(parameter) && strcmp(parameter->type, "void") == 0))
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_NAME,
                    "the type of %s, %s, is neither OpenCL's nor a registered struct",
                    parameter->name, parameter->type);
}

static claret_status add_declared(clr_parameters *list, const parameter_text *p,
                                  const clr_parameters *known)
{
    if (p->count < 2 || p->stars > 1 || (p->space && !p->stars))
        return clr_fail(CLARET_ERROR_SYNTAX,
                        "parameter %zu of the declaration is not TYPE NAME or TYPE *NAME",
                        list->count + 1);
    char type[3 * WORD_SIZE];
    spell_type(type, sizeof type, p);
    claret_parameter parameter = {
        .name = p->words[p->count - 1], .type = type, .kind = CLARET_PARAMETER_VALUE};
    if (p->stars) parameter.kind = p->space ? p->space : CLARET_PARAMETER_GLOBAL;
    if (!p->stars && is_one_of(type, "sampler_t")) parameter.kind = CLARET_PARAMETER_SAMPLER;
    if (!p->stars &&
        is_one_of(type,
                  "image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t"))
        parameter.kind = CLARET_PARAMETER_IMAGE;
    parameter.writes = parameter.kind == CLARET_PARAMETER_IMAGE
                           ? p->is_written_image
                           : parameter.kind == CLARET_PARAMETER_GLOBAL && !p->is_const;
    if (parameter.kind < CLARET_PARAMETER_IMAGE) CLR_TRY(find_type(&parameter, known));
    return clr_parameters_add(list, parameter);
}

claret_status clr_parameters_from_declaration(clr_parameters *list, const char *text,
                                              const clr_parameters *known)
{
    for (;; text++) {
        parameter_text p;
        CLR_TRY(read_parameter_text(&p, &text));
        bool is_nothing = !p.stars && (!p.count || (p.count == 1 && is_one_of(p.words[0], "void")));
        if (is_nothing && !list->count && !*text) return CLARET_OK;
        CLR_TRY(add_declared(list, &p, known));
        if (!*text) return CLARET_OK;
    }
}
