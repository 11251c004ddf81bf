/* Parses and writes the header of an .npy file, which gives the dtype, the order and the shape. */
#include "io/npy/npy.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <string.h>

enum { VERSION_AT = 6, LENGTH_AT = 8, ALIGNMENT = 64, LONGEST_HEADER = 1 << 18, DEEPEST = 16 };

static const char kind_letters[] = {[CLARET_KIND_BOOL] = 'b',
                                    [CLARET_KIND_UNSIGNED] = 'u',
                                    [CLARET_KIND_SIGNED] = 'i',
                                    [CLARET_KIND_FLOAT] = 'f',
                                    [CLARET_KIND_COMPLEX] = 'c'};

/* The header is a Python literal; these take their token from the front of what is left of it. */

static claret_status expected(const clr_text_span *in, const char *what)
{
    return clr_fail(CLARET_ERROR_FORMAT, "the .npy header is damaged: expected %s before '%s'",
                    what, clr_excerpt_of(clr_text_span_trim(*in)).text);
}

static bool next_is(clr_text_span *in, const char *token)
{
    while (in->length && *in->at && strchr(" \t\r\n", *in->at))
        *in = clr_text_span_after(*in, 1);
    return clr_text_span_starts(*in, token);
}

static bool take(clr_text_span *in, const char *token)
{
    if (!next_is(in, token)) return false;
    *in = clr_text_span_after(*in, strlen(token));
    return true;
}

static claret_status require(clr_text_span *in, const char *token)
{
    return take(in, token) ? CLARET_OK : expected(in, token);
}

/* After an item of a list, which may end with a comma. */
static claret_status take_comma(clr_text_span *in, const char *closer)
{
    return take(in, ",") || next_is(in, closer) ? CLARET_OK : expected(in, closer);
}

static claret_status take_string(clr_text_span *in, clr_text_span *string)
{
    take(in, "u"); /* Python 2 */
    if (!next_is(in, "'") && !next_is(in, "\"")) return expected(in, "a string");
    size_t end = 1;
    while (end < in->length && in->at[end] != *in->at)
        end += 1 + (in->at[end] == '\\');
    if (end >= in->length) return expected(in, "a closed string");
    *string = (clr_text_span){in->at + 1, end - 1};
    *in = clr_text_span_after(*in, end + 1);
    return CLARET_OK;
}

static claret_status take_count(clr_text_span *in, int64_t *count)
{
    if (!next_is(in, "") || !in->length || !clr_is_digit(*in->at)) return expected(in, "a length");
    for (*count = 0; in->length && clr_is_digit(*in->at); *in = clr_text_span_after(*in, 1))
        if (__builtin_mul_overflow(*count, 10, count) ||
            __builtin_add_overflow(*count, *in->at - '0', count))
            return expected(in, "a length under 2^63");
    take(in, "L"); /* Python 2 */
    return CLARET_OK;
}

static claret_status refuse_size(void)
{
    return clr_fail(CLARET_ERROR_FORMAT, "the .npy header is damaged: its sizes overflow");
}

/* Sets the shape and count. */
static claret_status take_shape(clr_text_span *in, clr_npy *npy)
{
    CLR_TRY(require(in, "("));
    npy->count = 1;
    for (npy->ndim = 0; !take(in, ")"); npy->ndim++) {
        if (npy->ndim == CLARET_MAX_DIMS)
            return clr_fail(CLARET_ERROR_LIMIT, "an array has at most %d dimensions",
                            CLARET_MAX_DIMS);
        CLR_TRY(take_count(in, &npy->dims[npy->ndim]));
        if (__builtin_mul_overflow(npy->count, npy->dims[npy->ndim], &npy->count))
            return refuse_size();
        CLR_TRY(take_comma(in, ")"));
    }
    return CLARET_OK;
}

static claret_status refuse_type(clr_text_span code)
{
    if (memchr(code.at, 'O', code.length))
        return clr_fail(CLARET_ERROR_TYPE,
                        "it holds Python objects, which are pickled and cannot be read; save it "
                        "with a numeric dtype");
    return clr_fail(CLARET_ERROR_TYPE,
                    "its dtype '%s' has no place on a device; save it as booleans, integers, or "
                    "floats of up to 64 bits",
                    clr_excerpt_of(code).text);
}

/* Such as "<f8". Padding, such as "|V3", has a size and no dtype. */
static claret_status read_type_code(clr_record *record, clr_text_span code, bool padding)
{
    clr_text_span rest = code;
    record->swapped = take(&rest, ">");
    if (!record->swapped && !take(&rest, "<") && !take(&rest, "|")) take(&rest, "=");
    if (!rest.length) return refuse_type(code);
    char letter = *rest.at;
    rest = clr_text_span_after(rest, 1);
    int64_t size;
    if (take_count(&rest, &size) || rest.length) return refuse_type(code);
    record->size = (size_t)size;
    for (claret_dtype dtype = CLARET_BOOL; dtype <= CLARET_C128; dtype++)
        if (kind_letters[claret_dtype_kind(dtype)] == letter &&
            claret_dtype_size(dtype) == record->size)
            record->dtype = dtype;
    return record->dtype || (padding && letter == 'V') ? CLARET_OK : refuse_type(code);
}

typedef struct nesting {
    int depth;
    clr_struct_tally *structs;
} nesting;

static claret_status take_type(clr_text_span *in, clr_record *record, nesting within);

/* A name, or (title, name). */
static claret_status take_field_name(clr_text_span *in, clr_record *field)
{
    clr_text_span name;
    bool titled = take(in, "(");
    if (titled) {
        CLR_TRY(take_string(in, &name));
        CLR_TRY(require(in, ","));
    }
    CLR_TRY(take_string(in, &name));
    if (name.length && !clr_is_identifier(name.at, name.length))
        return clr_fail(CLARET_ERROR_TYPE, "its field '%s' needs a name that is a C identifier",
                        clr_excerpt_of(name).text);
    field->name = clr_strndup(name.at, name.length);
    if (!field->name) return CLARET_ERROR_MEMORY;
    return titled ? require(in, ")") : CLARET_OK;
}

/* (name, type) or (name, type, shape); a shape of several dimensions is flattened. */
static claret_status take_field(clr_text_span *in, clr_record *field, nesting within)
{
    CLR_TRY(require(in, "("));
    CLR_TRY(take_field_name(in, field));
    CLR_TRY(require(in, ","));
    CLR_TRY(take_type(in, field, within));
    CLR_TRY(take_comma(in, ")"));
    if (next_is(in, "(")) {
        clr_npy shape;
        CLR_TRY(take_shape(in, &shape));
        if (!shape.count)
            return clr_fail(CLARET_ERROR_TYPE, "its field '%s' is empty", field->name);
        field->count = shape.ndim ? shape.count : 0;
        CLR_TRY(take_comma(in, ")"));
    }
    return require(in, ")");
}

static claret_status take_fields(clr_text_span *in, clr_record *record, nesting within)
{
    while (!take(in, "]")) {
        CLR_TRY(clr_reserve(&record->fields, &record->field_capacity, record->field_count + 1,
                            sizeof *record->fields));
        clr_record *field = &record->fields[record->field_count++];
        *field = (clr_record){.offset = record->size};
        CLR_TRY(take_field(in, field, within));
        size_t bytes;
        if (__builtin_mul_overflow(field->size, CLR_MAX(field->count, 1), &bytes) ||
            __builtin_add_overflow(record->size, bytes, &record->size))
            return refuse_size();
        if (!field->dtype) clr_record_free(&record->fields[--record->field_count]);
        CLR_TRY(take_comma(in, "]"));
    }
    return clr_record_register(record, within.structs);
}

static claret_status take_type(clr_text_span *in, clr_record *record, nesting within)
{
    if (within.depth > DEEPEST)
        return clr_fail(CLARET_ERROR_LIMIT, "its dtype nests more than %d deep", DEEPEST);
    if (take(in, "[")) return take_fields(in, record, (nesting){within.depth + 1, within.structs});
    clr_text_span code;
    CLR_TRY(take_string(in, &code));
    return read_type_code(record, code, record->name && !*record->name);
}

enum { DESCR, FORTRAN_ORDER, SHAPE, KEYS };
static const char *const keys[KEYS] = {"descr", "fortran_order", "shape"};

static claret_status take_entry(clr_text_span *in, clr_npy *npy, bool seen[KEYS],
                                clr_struct_tally *structs)
{
    clr_text_span start = *in, name;
    CLR_TRY(take_string(in, &name));
    size_t key = 0;
    while (key < KEYS && (seen[key] || !clr_text_span_among(name, keys[key])))
        key++;
    if (key == KEYS) return expected(&start, "descr, fortran_order or shape, once each,");
    seen[key] = true;
    CLR_TRY(require(in, ":"));
    if (key == DESCR) return take_type(in, &npy->record, (nesting){0, structs});
    if (key == SHAPE) return take_shape(in, npy);
    npy->fortran_order = take(in, "True");
    return npy->fortran_order || take(in, "False") ? CLARET_OK : expected(in, "True or False");
}

static claret_status take_header(clr_text_span *in, clr_npy *npy, clr_struct_tally *structs)
{
    bool seen[KEYS] = {false};
    CLR_TRY(require(in, "{"));
    while (!take(in, "}")) {
        CLR_TRY(take_entry(in, npy, seen, structs));
        CLR_TRY(take_comma(in, "}"));
    }
    for (size_t key = 0; key < KEYS; key++)
        if (!seen[key]) return clr_fail(CLARET_ERROR_FORMAT, "the .npy header lacks %s", keys[key]);
    return next_is(in, "") && in->length ? expected(in, "its end") : CLARET_OK;
}

static size_t length_bytes(int version)
{
    return version == 1 ? 2 : 4;
}

static claret_status refuse_cut_header(void)
{
    return clr_fail(CLARET_ERROR_FORMAT, "the file is cut off within its .npy header");
}

claret_status clr_npy_header_bytes(size_t *bytes, clr_text_span start)
{
    if (!clr_text_span_starts(start, CLR_NPY_MAGIC))
        return clr_fail(CLARET_ERROR_FORMAT, "it does not start as an .npy file does");
    if (start.length < CLR_NPY_PREFIX) return refuse_cut_header();
    const unsigned char *at = (const unsigned char *)start.at;
    int version = at[VERSION_AT];
    if (version < 1 || version > 3 || at[VERSION_AT + 1])
        return clr_fail(CLARET_ERROR_FORMAT, "it is .npy version %d.%d; only 1.0 to 3.0 are known",
                        version, at[VERSION_AT + 1]);
    size_t length = 0;
    for (size_t i = length_bytes(version); i-- > 0;)
        length = length << 8 | at[LENGTH_AT + i];
    if (length > LONGEST_HEADER)
        return clr_fail(CLARET_ERROR_LIMIT, "its .npy header has %zu bytes; the limit is %d",
                        length, LONGEST_HEADER);
    *bytes = LENGTH_AT + length_bytes(version) + length;
    return CLARET_OK;
}

claret_status clr_npy_parse(clr_npy *npy, clr_text_span start, uint64_t file_bytes,
                            clr_struct_tally *structs)
{
    *npy = (clr_npy){0};
    CLR_TRY(clr_npy_header_bytes(&npy->header_bytes, start));
    if (start.length < npy->header_bytes) return refuse_cut_header();
    start.length = npy->header_bytes;
    clr_text_span in = clr_text_span_after(start, LENGTH_AT + length_bytes(start.at[VERSION_AT]));
    CLR_TRY(take_header(&in, npy, structs));
    uint64_t needed, present = file_bytes - npy->header_bytes;
    if (__builtin_mul_overflow(npy->count, npy->record.size, &needed)) return refuse_size();
    if (present == needed) return CLARET_OK;
    return clr_fail(CLARET_ERROR_FORMAT,
                    "%s: its shape needs %" PRIu64 " bytes of data, and it has %" PRIu64,
                    present < needed ? "the file is cut off" : "the file goes on past its array",
                    needed, present);
}

static void add_type(clr_text *text, claret_dtype dtype)
{
    if (!clr_dtype_is_record(dtype)) {
        size_t size = claret_dtype_size(dtype);
        clr_text_printf(text, "'%c%c%zu'", size == 1 ? '|' : '<',
                        kind_letters[claret_dtype_kind(dtype)], size);
        return;
    }
    for (size_t i = 0; i < claret_dtype_field_count(dtype); i++) {
        const claret_field *field = claret_dtype_field(dtype, i);
        clr_text_printf(text, "%s('%s', ", i ? ", " : "[", field->name);
        add_type(text, field->dtype);
        if (field->count) clr_text_printf(text, ", (%zu,)", field->count);
        clr_text_add(text, ")");
    }
    clr_text_add(text, "]");
}

static void add_padded(clr_text *out, const clr_text *literal)
{
    int version = literal->length + ALIGNMENT > UINT16_MAX ? 2 : 1;
    size_t prefix = LENGTH_AT + length_bytes(version);
    size_t length = (prefix + literal->length) / ALIGNMENT * ALIGNMENT + ALIGNMENT - prefix;
    clr_text_printf(out, CLR_NPY_MAGIC "%c%c", version, 0);
    for (size_t i = 0; i < length_bytes(version); i++)
        clr_text_printf(out, "%c", (int)(length >> 8 * i & 0xFF));
    clr_text_printf(out, "%-*s\n", (int)length - 1, clr_text_string(literal));
}

claret_status clr_npy_compose(clr_text *out, claret_dtype dtype, claret_shape shape,
                              bool fortran_order)
{
    clr_text literal = {0};
    clr_text_add(&literal, "{'descr': ");
    add_type(&literal, dtype);
    clr_text_printf(&literal, ", 'fortran_order': %s, 'shape': (",
                    fortran_order ? "True" : "False");
    for (size_t i = 0; i < shape.ndim; i++)
        clr_text_printf(&literal, "%s%" PRId64, i ? ", " : "", shape.dims[i]);
    clr_text_add(&literal, shape.ndim == 1 ? ",), }" : "), }");
    add_padded(out, &literal);
    out->failed |= literal.failed;
    clr_text_free(&literal);
    return clr_text_status(out);
}
