/* Assembles the files of headers/special/ for a precision and a width of vector. */
#include "program/special.h"

#include "base/alloc.h"
#include "program/headers.h"

#include <stdio.h>
#include <string.h>

extern const char clr_vocabulary_cl[], clr_pairs_cl[], clr_special_lanes_cl[];
extern const char clr_elementary_cl[], clr_elementary_tables_cl[], clr_logistic_cl[];
extern const char clr_bessel_cl[], clr_bessel_tables_cl[];
extern const char clr_modified_bessel_cl[], clr_modified_bessel_tables_cl[];
extern const char clr_error_cl[], clr_error_tables_cl[], clr_dawson_cl[], clr_dawson_tables_cl[];
extern const char clr_error_inverse_cl[], clr_error_inverse_tables_cl[];
extern const char clr_gamma_cl[], clr_gamma_tables_cl[], clr_beta_cl[];
extern const char clr_incomplete_gamma_cl[], clr_incomplete_gamma_tables_cl[];
extern const char clr_bessel_order_cl[], clr_bessel_order_tables_cl[];
extern const char clr_faddeeva_cl[], clr_faddeeva_tables_cl[];
extern const char clr_trigonometric_integrals_cl[], clr_trigonometric_integrals_tables_cl[];

/* The parts that others call. All call the first. */
enum { ELEMENTARY, ERROR, ERROR_INVERSE, GAMMA };
enum { BITS_PER_PRECISION = 16 };

static const struct {
    const char *tables, *code;
    clr_special_parts calls;
} parts[] = {
    [ELEMENTARY] = {clr_elementary_tables_cl, clr_elementary_cl, 0},
    [ERROR] = {clr_error_tables_cl, clr_error_cl, 0},
    [ERROR_INVERSE] = {clr_error_inverse_tables_cl, clr_error_inverse_cl, 0},
    [GAMMA] = {clr_gamma_tables_cl, clr_gamma_cl, 0},
    {"", clr_logistic_cl, 0},
    {clr_bessel_tables_cl, clr_bessel_cl, 0},
    {clr_modified_bessel_tables_cl, clr_modified_bessel_cl, 0},
    {clr_bessel_order_tables_cl, clr_bessel_order_cl, 1 << GAMMA},
    {clr_dawson_tables_cl, clr_dawson_cl, 0},
    {"", clr_beta_cl, 1 << GAMMA},
    {clr_incomplete_gamma_tables_cl, clr_incomplete_gamma_cl,
     1 << ERROR | 1 << ERROR_INVERSE | 1 << GAMMA},
    {clr_faddeeva_tables_cl, clr_faddeeva_cl, 0},
    {clr_trigonometric_integrals_tables_cl, clr_trigonometric_integrals_cl, 0},
};
_Static_assert(CLR_COUNT(parts) <= BITS_PER_PRECISION, "a set of parts fits its bits");

clr_special_parts clr_special_parts_for(const char *code, bool is_double)
{
    const char *name = strstr(code, "claret_");
    if (!name) return 0;
    char definition[64];
    snprintf(definition, sizeof definition, " %.*s(%s ", (int)strcspn(name, ",("), name,
             strstr(code, "COMPLEX") ? "Complex" : "Real");
    for (size_t i = 0; i < CLR_COUNT(parts); i++)
        if (strstr(parts[i].code, definition))
            return (1U << ELEMENTARY | 1U << i | parts[i].calls)
                   << (is_double ? BITS_PER_PRECISION : 0);
    return 0;
}

/* The vocabulary's names are short, so a program may have macros of its own by the same names. */
static void set_macros_aside(clr_text *out, bool is_start)
{
    for (const char *at = clr_vocabulary_cl; (at = strstr(at, "\n#define "));) {
        at += strlen("\n#define ");
        int length = (int)strcspn(at, " (");
        clr_text_printf(out,
                        is_start ? "#pragma push_macro(\"%.*s\")\n#undef %.*s\n"
                                 : "#undef %.*s\n#pragma pop_macro(\"%.*s\")\n",
                        length, at, length, at);
    }
}

static void write_precision(clr_text *out, clr_special_parts wanted, int bits, const char *width)
{
    if (!wanted) return;
    set_macros_aside(out, true);
    clr_text_printf(out, "#define CLR_SPECIAL_BITS %d\n#define CLR_SPECIAL_WIDTH %s\n", bits,
                    width);
    clr_text_add(out, clr_vocabulary_cl);
    for (size_t i = 0; i < CLR_COUNT(parts); i++) {
        if (!(wanted >> i & 1)) continue;
        clr_text_printf(
            out, "#ifndef CLR_SPECIAL_%d_%zu\n#define CLR_SPECIAL_%d_%zu\n%s%s%s#endif\n", bits, i,
            bits, i, i == ELEMENTARY ? clr_pairs_cl : "", parts[i].tables, parts[i].code);
    }
    clr_text_add(out, "#undef CLR_SPECIAL_BITS\n#undef CLR_SPECIAL_WIDTH\n");
    set_macros_aside(out, false);
}

void clr_write_special_parts(clr_text *out, clr_special_parts wanted)
{
    static const char width[] = "(GPU_SHAPE ? 1 : 8)";
    if (wanted) clr_text_add(out, clr_special_lanes_cl);
    write_precision(out, wanted % (1U << BITS_PER_PRECISION), 32, width);
    write_precision(out, wanted >> BITS_PER_PRECISION, 64, width);
}

void clr_write_special_header(clr_text *out)
{
    clr_special_parts all = (1U << CLR_COUNT(parts)) - 1;
    clr_text_add(out, "#ifndef CLARET_SPECIAL_CL\n#define CLARET_SPECIAL_CL\n"
                      "#define " CLR_EXACT_LITERALS "\n");
    write_precision(out, all, 32, "1");
    clr_text_add(out, "#ifdef cl_khr_fp64\n");
    write_precision(out, all, 64, "1");
    clr_text_add(out, "#endif\n#undef " CLR_EXACT_LITERALS "\n#endif\n");
}
