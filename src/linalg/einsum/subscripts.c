/* Parses einsum's subscripts, checks them against the operands, and numbers the labels. */
#include "linalg/einsum/subscripts.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <string.h>

/* Until it is numbered, a label is known by a symbol: a letter's code, or for an axis of the
 * ellipsis its distance from the ellipsis's end, which is below any letter. */
enum { SYMBOLS = 'z' + 1 };

/* The subscripts of one operand, or of the result. */
typedef struct word {
    int letter_count;
    int ellipsis; /* how many letters come before it, or -1 without one */
    char letters[CLARET_MAX_DIMS];
} word;

typedef struct symbol_table {
    size_t uses[SYMBOLS];
    int64_t lengths[SYMBOLS];
    int labels[SYMBOLS];
    int ellipsis_ndim;
} symbol_table;

static bool is_letter(int symbol)
{
    return (symbol >= 'a' && symbol <= 'z') || (symbol >= 'A' && symbol <= 'Z');
}

static claret_status fail_at_character(char c)
{
    if (c == '.') return clr_fail(CLARET_ERROR_VALUE, "a '.' is not part of an ellipsis, '...'");
    if (c == '-' || c == '>') return clr_fail(CLARET_ERROR_VALUE, "a '%c' is not part of '->'", c);
    if (c > ' ' && c < 0x7f)
        return clr_fail(CLARET_ERROR_VALUE, "subscripts must be letters, not '%c'", c);
    return clr_fail(CLARET_ERROR_VALUE, "subscripts must be ASCII letters, not the byte 0x%02x",
                    (unsigned char)c);
}

/* Stops at a comma, an arrow or the end. */
static claret_status read_word(word *out, const char **text)
{
    *out = (word){.ellipsis = -1};
    const char *at = *text;
    for (; *at && *at != ',' && strncmp(at, "->", 2) != 0; at++) {
        if (strncmp(at, "...", 3) == 0) {
            if (out->ellipsis >= 0)
                return clr_fail(CLARET_ERROR_VALUE, "an array may have only one ellipsis");
            out->ellipsis = out->letter_count;
            at += 2;
        } else if (is_letter(*at)) {
            if (out->letter_count == CLARET_MAX_DIMS)
                return clr_fail(CLARET_ERROR_LIMIT, "an array may have %d dimensions",
                                CLARET_MAX_DIMS);
            out->letters[out->letter_count++] = *at;
        } else if (*at != ' ') {
            return fail_at_character(*at);
        }
    }
    *text = at;
    return CLARET_OK;
}

static int symbol_of_axis(const word *w, int axis, int ndim)
{
    int spread = ndim - w->letter_count;
    if (w->ellipsis < 0 || axis < w->ellipsis) return w->letters[axis];
    return axis < w->ellipsis + spread ? w->ellipsis + spread - 1 - axis
                                       : w->letters[axis - spread];
}

static claret_status note_length(symbol_table *table, int symbol, int64_t length, size_t operand)
{
    int64_t *known = &table->lengths[symbol];
    if (!table->uses[symbol]++ || *known == 1) *known = length;
    if (length == *known || length == 1) return CLARET_OK;
    char letter[] = {'\'', (char)symbol, '\'', 0};
    return clr_fail(CLARET_ERROR_VALUE,
                    "%s has length %" PRId64 " in operand %zu and %" PRId64
                    " in an earlier one, which cannot be broadcast",
                    is_letter(symbol) ? letter : "an axis of the ellipsis", length, operand,
                    *known);
}

static claret_status note_operand(symbol_table *table, const word *w, const clr_layout *layout,
                                  size_t operand)
{
    int spread = layout->ndim - w->letter_count;
    if (spread < 0 || (spread && w->ellipsis < 0))
        return clr_fail(CLARET_ERROR_VALUE, "operand %zu has shape %s, but %d subscript%s", operand,
                        clr_shape_format(clr_layout_shape(layout)).text, w->letter_count,
                        w->letter_count == 1 ? "" : "s");
    table->ellipsis_ndim = CLR_MAX(table->ellipsis_ndim, spread);
    for (int axis = 0; axis < layout->ndim; axis++) {
        int symbol = symbol_of_axis(w, axis, layout->ndim);
        for (int other = 0; other < axis; other++)
            if (symbol_of_axis(w, other, layout->ndim) == symbol &&
                layout->shape[other] != layout->shape[axis])
                return clr_fail(CLARET_ERROR_VALUE,
                                "operand %zu repeats '%c' for lengths %" PRId64 " and %" PRId64,
                                operand, symbol, layout->shape[other], layout->shape[axis]);
        CLR_TRY(note_length(table, symbol, layout->shape[axis], operand));
    }
    return CLARET_OK;
}

/* Leaves `*text` at the arrow or the end. */
static claret_status read_operands(symbol_table *table, const char **text, claret_arrays operands)
{
    size_t count = 1;
    for (const char *at = *text; *at && strncmp(at, "->", 2) != 0; at++)
        count += *at == ',';
    if (count != operands.count)
        return clr_fail(CLARET_ERROR_VALUE, "the subscripts are for %zu operand%s, not %zu", count,
                        count == 1 ? "" : "s", operands.count);
    for (size_t i = 0; i < count; i++) {
        word w;
        *text += i > 0;
        CLR_TRY(read_word(&w, text));
        CLR_TRY(note_operand(table, &w, &operands.items[i]->layout, i));
    }
    return CLARET_OK;
}

/* Without an arrow, the result has the ellipsis and then the letters that occur once, sorted. */
static claret_status imply_result(word *out, const symbol_table *table)
{
    char implied[SYMBOLS] = "...";
    for (int symbol = 'A', count = 3; symbol < SYMBOLS; symbol++)
        if (table->uses[symbol] == 1) implied[count++] = (char)symbol;
    return read_word(out, &(const char *){implied});
}

static claret_status read_result(word *out, const symbol_table *table, const char *text)
{
    CLR_TRY(read_word(out, &text));
    if (*text) return clr_fail(CLARET_ERROR_VALUE, "there may be only one result");
    if (table->ellipsis_ndim && out->ellipsis < 0)
        return clr_fail(CLARET_ERROR_VALUE, "the result needs an ellipsis, as the operands have");
    for (int i = 0; i < out->letter_count; i++) {
        char letter = out->letters[i];
        if (!table->uses[(int)letter])
            return clr_fail(CLARET_ERROR_VALUE, "the result has '%c', which no operand has", letter);
        if (memchr(out->letters, letter, (size_t)i))
            return clr_fail(CLARET_ERROR_VALUE, "the result has '%c' more than once", letter);
    }
    return CLARET_OK;
}

static claret_status number_label(clr_equation *equation, symbol_table *table, int symbol)
{
    table->uses[symbol] = 0;
    table->labels[symbol] = CLR_UNIT_LABEL;
    if (table->lengths[symbol] == 1) return CLARET_OK;
    if (equation->label_count == CLR_MOST_LABELS)
        return clr_fail(CLARET_ERROR_LIMIT, "at most %d labels may be longer than 1",
                        CLR_MOST_LABELS);
    equation->lengths[equation->label_count] = table->lengths[symbol];
    table->labels[symbol] = equation->label_count++;
    return CLARET_OK;
}

static claret_status number_labels(clr_equation *out, symbol_table *table, const word *result)
{
    *out = (clr_equation){.result_ndim = result->letter_count + table->ellipsis_ndim};
    if (out->result_ndim > CLARET_MAX_DIMS)
        return clr_fail(CLARET_ERROR_LIMIT, "an array may have %d dimensions", CLARET_MAX_DIMS);
    for (int axis = 0; axis < out->result_ndim; axis++) {
        int symbol = symbol_of_axis(result, axis, out->result_ndim);
        CLR_TRY(number_label(out, table, symbol));
        out->result_labels[axis] = table->labels[symbol];
    }
    out->result = clr_label_bit(out->label_count) - 1;
    for (int symbol = 'A'; symbol < SYMBOLS; symbol++) {
        if (!table->uses[symbol]) continue;
        out->has_sum = true;
        CLR_TRY(number_label(out, table, symbol));
    }
    return CLARET_OK;
}

static void label_operand(clr_tensor *out, const symbol_table *table, const word *w,
                          const claret_array *array)
{
    const clr_layout *layout = &array->layout;
    *out = (clr_tensor){.array = array};
    for (int axis = 0; axis < layout->ndim; axis++) {
        if (layout->shape[axis] == 1) continue;
        int label = table->labels[symbol_of_axis(w, axis, layout->ndim)];
        out->labels |= clr_label_bit(label);
        out->strides[label] += layout->strides[axis];
    }
}

claret_status clr_read_subscripts(clr_equation *out, clr_tensor *tensors, const char *subscripts,
                                  claret_arrays operands)
{
    symbol_table table = {0};
    const char *rest = subscripts;
    word w;
    CLR_TRY(read_operands(&table, &rest, operands));
    CLR_TRY(*rest ? read_result(&w, &table, rest + 2) : imply_result(&w, &table));
    CLR_TRY(number_labels(out, &table, &w));
    for (size_t i = 0; i < operands.count; i++) {
        subscripts += i > 0;
        CLR_TRY(read_word(&w, &subscripts));
        label_operand(&tensors[i], &table, &w, operands.items[i]);
    }
    return CLARET_OK;
}
