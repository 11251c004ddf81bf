/* The signatures of OpenCL C 1.2's built-in functions, and the search for their names in a text. */
#include "driver/builtins.h"

#include "base/alloc.h"
#include "base/hash.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Sets of element types and of vector widths, as bits in the order of these lists. */
static const char *const types[] = {"char", "uchar", "short", "ushort", "int",
                                    "uint", "long",  "ulong", "float",  "double"};
static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
enum {
    SIGNED = 0x55,
    INT32 = 0x30,
    INT64 = 0xC0,
    INTEGER = 0xFF,
    FLOAT = 0x100,
    REAL = 0x300,
    ANY = INTEGER | REAL
};
enum { SCALAR = 1, UP_TO_4 = 0xF, ALL = 0x3F };

/* In a signature, @ is the function, T the element type and N the width. I and U are the signed and
 * unsigned integers of T's size, B is the type of a comparison, and W the width in the function's
 * name. A stands for each writable address space in turn. */
typedef struct family {
    const char *names, *signatures;
    unsigned types, widths;
} family;

#define DIGITS "0123456789"
#define NO_EFFECT "__attribute__((const)) "
#define READS "__attribute__((pure)) "
#define UNARY NO_EFFECT "TN @(TN);"
#define BINARY NO_EFFECT "TN @(TN, TN);"
#define TERNARY NO_EFFECT "TN @(TN, TN, TN);"
#define ATOMIC(operands) "T @(volatile global T *" operands ");T @(volatile local T *" operands ");"

static const family families[] = {
    {"get_work_dim", NO_EFFECT "uint @(void);", FLOAT, SCALAR},
    {"get_global_size get_global_id get_global_offset get_local_size get_local_id get_num_groups "
     "get_group_id",
     NO_EFFECT "size_t @(uint);", FLOAT, SCALAR},
    {"barrier", "__attribute__((convergent)) void @(cl_mem_fence_flags);", FLOAT, SCALAR},
    {"mem_fence read_mem_fence write_mem_fence", "void @(cl_mem_fence_flags);", FLOAT, SCALAR},

    {"acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf "
     "erfc exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb radians rint round "
     "rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc",
     UNARY, REAL, ALL},
    {"atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder", BINARY,
     REAL, ALL},
    {"fma mad", TERNARY, REAL, ALL},
    {"fmax fmin", BINARY NO_EFFECT "TN @(TN, T);", REAL, ALL},
    {"mix", TERNARY NO_EFFECT "TN @(TN, TN, T);", REAL, ALL},
    {"step", BINARY NO_EFFECT "TN @(T, TN);", REAL, ALL},
    {"smoothstep", TERNARY NO_EFFECT "TN @(T, T, TN);", REAL, ALL},
    {"fract modf sincos", "TN @(TN, A TN *);", REAL, ALL},
    {"frexp lgamma_r", "TN @(TN, A intN *);", REAL, ALL},
    {"remquo", "TN @(TN, TN, A intN *);", REAL, ALL},
    {"ilogb", NO_EFFECT "intN @(TN);", REAL, ALL},
    {"ldexp", NO_EFFECT "TN @(TN, intN);" NO_EFFECT "TN @(TN, int);", REAL, ALL},
    {"pown rootn", NO_EFFECT "TN @(TN, intN);", REAL, ALL},
    {"nan", NO_EFFECT "TN @(UN);", REAL, ALL},
    {"native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 "
     "native_recip native_rsqrt native_sin native_sqrt native_tan half_cos half_exp half_exp2 "
     "half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin half_sqrt half_tan",
     UNARY, FLOAT, ALL},
    {"native_divide native_powr half_divide half_powr", BINARY, FLOAT, ALL},

    {"abs", NO_EFFECT "UN @(TN);", INTEGER, ALL},
    {"abs_diff", NO_EFFECT "UN @(TN, TN);", INTEGER, ALL},
    {"clz popcount", UNARY, INTEGER, ALL},
    {"add_sat sub_sat hadd rhadd mul_hi rotate", BINARY, INTEGER, ALL},
    {"mad_hi mad_sat", TERNARY, INTEGER, ALL},
    {"mul24", BINARY, INT32, ALL},
    {"mad24", TERNARY, INT32, ALL},
    {"min max", BINARY NO_EFFECT "TN @(TN, T);", ANY, ALL},
    {"clamp", TERNARY NO_EFFECT "TN @(TN, T, T);", ANY, ALL},

    {"dot distance", NO_EFFECT "T @(TN, TN);", REAL, UP_TO_4},
    {"length", NO_EFFECT "T @(TN);", REAL, UP_TO_4},
    {"normalize", UNARY, REAL, UP_TO_4},
    {"cross", NO_EFFECT "T3 @(T3, T3);" NO_EFFECT "T4 @(T4, T4);", REAL, SCALAR},

    {"isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered "
     "isunordered",
     NO_EFFECT "BN @(TN, TN);", REAL, ALL},
    {"isfinite isinf isnan isnormal signbit", NO_EFFECT "BN @(TN);", REAL, ALL},
    {"any all", NO_EFFECT "int @(TN);", SIGNED, ALL},
    {"bitselect", TERNARY, ANY, ALL},
    {"select", NO_EFFECT "TN @(TN, TN, IN);" NO_EFFECT "TN @(TN, TN, UN);", ANY, ALL},

    {"vload2 vload3 vload4 vload8 vload16",
     READS "TW @(size_t, const A T *);" READS "TW @(size_t, const constant T *);", ANY, SCALAR},
    {"vstore2 vstore3 vstore4 vstore8 vstore16", "void @(TW, size_t, A T *);", ANY, SCALAR},
    {"vload_half", READS "T @(size_t, const A half *);" READS "T @(size_t, const constant half *);",
     FLOAT, SCALAR},
    {"vstore_half vstore_half_rte vstore_half_rtz vstore_half_rtp vstore_half_rtn",
     "void @(T, size_t, A half *);", REAL, SCALAR},

    {"atomic_inc atomic_dec", ATOMIC(""), INT32, SCALAR},
    {"atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor", ATOMIC(", T"),
     INT32, SCALAR},
    {"atomic_xchg", ATOMIC(", T"), INT32 | FLOAT, SCALAR},
    {"atomic_cmpxchg", ATOMIC(", T, T"), INT32, SCALAR},
    {"atom_inc atom_dec", ATOMIC(""), INT32 | INT64, SCALAR},
    {"atom_add atom_sub atom_xchg atom_min atom_max atom_and atom_or atom_xor", ATOMIC(", T"),
     INT32 | INT64, SCALAR},
    {"atom_cmpxchg", ATOMIC(", T, T"), INT32 | INT64, SCALAR},
};

/* Parts of the names that are left to the whole header, and of those that macros paste together. */
static const char *const rarer[] = {
    "read_image", "write_image", "get_image_", "async_work_", "wait_group_e",  " prefetch(",
    "shuffle(",   "shuffle2",    "upsample",   "fast_length", "fast_distance", "fast_normal",
    "a_half",     "_half2",      "_half3",     "_half4",      "_half8",        "_half16",
    "native_##",  "half_##",     "atomic_##",  "atom_##",     "##_rt",         "#include"};

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* A text, with a bit for the hash of each of its words, so that most names need no search. */
typedef struct indexed_text {
    const char *text;
    uint8_t hashes[(UINT16_MAX + 1) / 8];
} indexed_text;

static uint16_t hash_of(const char *word, size_t length)
{
    return (uint16_t)clr_hash_bytes(word, length).low;
}

static void index_words(indexed_text *source)
{
    for (const char *word = source->text, *end; *word; word = end + (end == word)) {
        for (end = word; is_in_name(*end);)
            end++;
        if (end == word) continue;
        uint16_t hash = hash_of(word, (size_t)(end - word));
        source->hashes[hash / 8] |= 1U << hash % 8;
    }
}

/* As a whole word. */
static bool mentions(const indexed_text *source, const char *name)
{
    const char *text = source->text;
    uint16_t hash = hash_of(name, strlen(name));
    if (!(source->hashes[hash / 8] >> hash % 8 & 1)) return false;
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)])) return true;
    return false;
}

typedef struct overload {
    const char *name, *space;
    size_t type, width;
} overload;

static const char *meaning_of(char letter, const overload *of)
{
    size_t signed_type = of->type < 8 ? of->type / 2 * 2 : of->type == 8 ? 4 : 6;
    switch (letter) {
    case '@': return of->name;
    case 'T': return types[of->type];
    case 'N': return widths[of->width];
    case 'I': return types[signed_type];
    case 'U': return types[signed_type + 1];
    case 'B': return of->width ? types[signed_type] : "int";
    case 'W': return of->name + strcspn(of->name, DIGITS);
    case 'A': return of->space;
    default: return NULL;
    }
}

static void add_overload(clr_text *out, const char *signatures, const overload *of)
{
    for (const char *at = signatures; *at; at++) {
        if (at == signatures || at[-1] == ';') clr_text_add(out, "__attribute__((overloadable)) ");
        const char *meaning = meaning_of(*at, of);
        clr_text_add_bytes(out, meaning ? meaning : at, meaning ? strlen(meaning) : 1);
    }
}

static void declare(clr_text *out, const char *name, const family *of)
{
    static const char *const spaces[] = {"private", "global", "local"};
    size_t space_count = strchr(of->signatures, 'A') ? CLR_COUNT(spaces) : 1;
    for (size_t type = 0; type < CLR_COUNT(types); type++)
        for (size_t width = 0; width < CLR_COUNT(widths); width++) {
            if (!(of->types >> type & of->widths >> width & 1)) continue;
            for (size_t space = 0; space < space_count; space++)
                add_overload(out, of->signatures, &(overload){name, spaces[space], type, width});
        }
}

static void declare_conversion(clr_text *out, size_t type, size_t width, const char *mode)
{
    char name[32], signature[64];
    snprintf(name, sizeof name, "convert_%s%s%s", types[type], widths[width], mode);
    snprintf(signature, sizeof signature, NO_EFFECT "%sN @(TN);", types[type]);
    declare(out, name, &(family){name, signature, ANY, 1U << width});
}

/* Macros paste a type, a width or _sat to the start of a conversion's name. */
static void declare_conversions(clr_text *out, const indexed_text *source)
{
    static const char *const modes[] = {"_rte",     "_rtz",     "_rtp",     "_rtn",
                                        "_sat_rte", "_sat_rtz", "_sat_rtp", "_sat_rtn"};
    bool needs_all = mentions(source, "convert_");
    for (size_t type = 0; type < CLR_COUNT(types); type++) {
        char name[32];
        snprintf(name, sizeof name, "convert_%s", types[type]);
        if (!needs_all && !strstr(source->text, name)) continue;
        for (size_t width = 0; width < CLR_COUNT(widths); width++) {
            declare_conversion(out, type, width, "");
            if (INTEGER >> type & 1) declare_conversion(out, type, width, "_sat");
            for (size_t mode = 0; mode < (INTEGER >> type & 1 ? CLR_COUNT(modes) : 4); mode++) {
                snprintf(name, sizeof name, "convert_%s%s%s", types[type], widths[width],
                         modes[mode]);
                if (mentions(source, name)) declare_conversion(out, type, width, modes[mode]);
            }
        }
    }
}

bool clr_declare_builtins(clr_text *out, const char *text)
{
    for (size_t i = 0; i < CLR_COUNT(rarer); i++)
        if (strstr(text, rarer[i])) return false;
    indexed_text source = {.text = text};
    index_words(&source);
    for (size_t i = 0; i < CLR_COUNT(families); i++)
        for (const char *at = families[i].names; *at; at += *at == ' ') {
            char name[32], stem[32]; /* A macro may paste a width to the stem. */
            at += snprintf(name, sizeof name, "%.*s", (int)strcspn(at, " "), at);
            snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, DIGITS), name);
            if (mentions(&source, name) || mentions(&source, stem))
                declare(out, name, &families[i]);
        }
    declare_conversions(out, &source);
    return true;
}
