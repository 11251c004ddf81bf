#include "io/cell.h"

#include "base/alloc.h"
#include "base/number.h"

#include <float.h>
#include <math.h>

/* The length of the quoted text at the start, with its quotes; 0 when there is none. */
static size_t quoted_length(clr_span text)
{
    if (!text.length || *text.at != '"') return 0;
    for (size_t i = 1; i < text.length; i++) {
        if (text.at[i] != '"') continue;
        if (i + 1 == text.length || text.at[i + 1] != '"') return i + 1;
        i++;
    }
    return 0;
}

static bool separates(char c, char separator)
{
    return c == separator || (separator == ' ' && clr_is_blank(c));
}

bool clr_cells_next(clr_cells *cells, clr_cell *cell)
{
    clr_span rest = cells->rest;
    char separator = cells->separator;
    while (rest.length && clr_is_blank(*rest.at) && (*rest.at != '\t' || separator != '\t'))
        rest = clr_span_after(rest, 1);
    if (cells->done || (separator == ' ' && !rest.length)) return false;

    size_t quoted = quoted_length(rest);
    size_t end = quoted;
    while (end < rest.length && !separates(rest.at[end], separator))
        end++;
    cells->done = end == rest.length;
    cells->rest = clr_span_after(rest, end + !cells->done);

    clr_span raw = clr_span_trim((clr_span){rest.at, end});
    *cell = (clr_cell){raw, raw, separator == ';' || separator == '\t'};
    if (quoted && quoted == raw.length)
        *cell = (clr_cell){clr_span_trim((clr_span){raw.at + 1, quoted - 2}), raw, true};
    return true;
}

typedef struct scanner {
    clr_span rest;
    clr_numeral *out;
} scanner;

static char peek(const scanner *in)
{
    return (char)(in->rest.length ? *in->rest.at : '\0');
}

static void put(scanner *in, char c)
{
    in->out->text[in->out->length++] = c;
}

static void skip(scanner *in)
{
    in->rest = clr_span_after(in->rest, 1);
}

static size_t take_digits(scanner *in)
{
    size_t count = 0;
    while (count < in->rest.length && clr_is_digit(in->rest.at[count]))
        count++;
    memcpy(in->out->text + in->out->length, in->rest.at, count);
    in->out->length += count;
    in->rest = clr_span_after(in->rest, count);
    return count;
}

static bool take_sign(scanner *in)
{
    char sign = peek(in);
    if (sign != '-' && sign != '+') return false;
    put(in, sign);
    skip(in);
    return true;
}

/* The groups of three after the first digits. False when one is malformed. */
static bool take_thousands(scanner *in, char decimal, bool spaces)
{
    char mark = peek(in);
    bool groups = mark == (decimal == '.' ? ',' : '.') || mark == '\'' || (spaces && mark == ' ');
    while (groups && peek(in) == mark) {
        skip(in);
        if (take_digits(in) != 3) return false;
    }
    return true;
}

/* Fortran writes D for E, and leaves the letter out before an exponent of three digits. */
static bool take_exponent(scanner *in, size_t units, size_t decimals)
{
    bool letter = (peek(in) | 0x20) == 'e' || (peek(in) | 0x20) == 'd';
    bool implied = units <= 1 && decimals >= 3 && in->rest.length == 4 && in->rest.at[1] >= '1' &&
                   in->rest.at[1] <= '3';
    if (letter) skip(in);
    put(in, 'e');
    in->out->whole = false;
    bool sign = take_sign(in);
    return (letter || (sign && implied)) && take_digits(in) && !in->rest.length;
}

static bool take_finite(scanner *in, char decimal, bool spaces)
{
    bool leading_zero = peek(in) == '0';
    size_t units = take_digits(in), decimals = 0;
    if (units && units <= 3 && !leading_zero && !take_thousands(in, decimal, spaces)) return false;
    in->out->whole = peek(in) != decimal;
    if (!in->out->whole) {
        skip(in);
        put(in, '.');
        decimals = in->out->decimals = take_digits(in);
        if (!decimals && decimal == ',') return false;
    }
    return units + decimals > 0 && (!in->rest.length || take_exponent(in, units, decimals));
}

/* With the spellings of Microsoft's C library, which pads them with zeros. */
static bool take_special(scanner *in)
{
    clr_span word = in->rest;
    bool padded = clr_span_starts(word, "1.#");
    while (padded && word.at[word.length - 1] == '0')
        word.length--;
    bool infinite = clr_span_among(word, "inf infinity 1.#inf \xE2\x88\x9E");
    if (!infinite && !clr_span_among(word, "nan nan(ind) nan(snan) 1.#qnan 1.#snan 1.#ind"))
        return false;
    for (const char *c = infinite ? "inf" : "nan"; *c; c++)
        put(in, *c);
    in->out->whole = false;
    return true;
}

/* The point in 1.234e5 parts no thousands, whatever the other cells use. */
static bool is_scientific(clr_span text)
{
    return text.length > 2 && text.at[1] == '.' && !clr_span_has(text, ',') &&
           (clr_span_has(text, 'e') || clr_span_has(text, 'E'));
}

static bool take_number(clr_numeral *numeral, clr_cell cell, char decimal)
{
    numeral->length = numeral->decimals = 0;
    scanner in = {cell.text, numeral};
    take_sign(&in);
    if (decimal == ',' && is_scientific(in.rest)) decimal = '.';
    bool digits = (clr_is_digit(peek(&in)) || peek(&in) == '.' || peek(&in) == ',') &&
                  !(in.rest.length > 2 && in.rest.at[2] == '#');
    bool read = digits ? take_finite(&in, decimal, cell.spaced_groups) : take_special(&in);
    numeral->text[numeral->length] = '\0';
    return read;
}

/* The ASCII for a typographic sign, space or full-width digit at the start, which is then taken. */
static char take_typographic(clr_span *text)
{
    static const char *const signs[] = {"-\xE2\x88\x92", "-\xE2\x80\x93", "'\xE2\x80\x99",
                                        " \xE2\x80\x89", " \xE2\x80\xAF", " \xC2\xA0",
                                        " \xA0",         "-\xEF\xBC\x8D", ".\xEF\xBC\x8E"};
    char plain = 0;
    size_t length = 3;
    if (text->length >= 3 && clr_span_starts(*text, "\xEF\xBC") && (text->at[2] & 0xF0) == 0x90)
        plain = (char)('0' + (text->at[2] & 0xF));
    for (size_t i = 0; i < CLR_COUNT(signs) && !plain; i++) {
        if (clr_span_starts(*text, signs[i] + 1)) plain = *signs[i];
        length = strlen(signs[i] + 1);
    }
    if (plain) *text = clr_span_after(*text, length);
    return plain;
}

bool clr_cell_numeral(clr_numeral *numeral, clr_cell cell, char decimal)
{
    char plain[sizeof numeral->text];
    if (cell.text.length + 2 > sizeof plain) return false;
    if (take_number(numeral, cell, decimal)) return true;
    size_t length = 0;
    for (clr_span rest = cell.text; rest.length; length++) {
        plain[length] = *rest.at;
        if (!(*rest.at & 0x80))
            rest = clr_span_after(rest, 1);
        else if (!(plain[length] = take_typographic(&rest)))
            return false;
    }
    clr_cell ascii = {.text = clr_span_trim((clr_span){plain, length}), .spaced_groups = true};
    return length && memcmp(plain, cell.text.at, length) && take_number(numeral, ascii, decimal);
}

/* Up to 15 digits and these powers are exact, so one operation on them rounds correctly. */
double clr_numeral_value(const clr_numeral *numeral)
{
    enum { LAST_EXACT_POWER = 22 };
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const char *at = numeral->text + (*numeral->text == '-' || *numeral->text == '+');
    uint64_t digits = 0;
    for (int count = 0; count < DBL_DIG && (clr_is_digit(*at) || *at == '.'); at++, count++)
        if (*at != '.') digits = digits * 10 + (uint64_t)(*at - '0');
    double power = (*at == 'e' ? (double)strtol(at + 1, NULL, 10) : 0) - (double)numeral->decimals;
    if ((*at && *at != 'e') || fabs(power) > LAST_EXACT_POWER || FLT_EVAL_METHOD != 0)
        return clr_strtod(numeral->text, NULL);
    double scale = powers[(size_t)fabs(power)];
    double size = power < 0 ? (double)digits / scale : (double)digits * scale;
    return *numeral->text == '-' ? -size : size;
}

unsigned clr_cell_kind(clr_cell cell)
{
    if (!cell.text.length) return CLR_CELL_EMPTY;
    clr_numeral numeral;
    bool by_point = clr_cell_numeral(&numeral, cell, '.');
    bool has_comma = clr_span_has(cell.text, ',');
    if (by_point && numeral.whole && !has_comma) return CLR_CELL_WHOLE;
    if (by_point && numeral.decimals > 3 && !has_comma) /* the usual case, in one pass */
        return is_scientific(clr_span_after(cell.text, strspn(numeral.text, "+-")))
                   ? CLR_CELL_REAL
                   : CLR_CELL_POINT;
    bool by_comma = clr_cell_numeral(&numeral, cell, ',');
    if (by_point && by_comma) return has_comma ? CLR_CELL_UNSURE_COMMA : CLR_CELL_REAL;
    if (by_point || by_comma) return by_point ? CLR_CELL_POINT : CLR_CELL_COMMA;
    return clr_span_among(cell.text, "na n/a #n/a <na> null") ? CLR_CELL_ABSENT : CLR_CELL_WORD;
}

bool clr_starts_with_sheet_error(clr_span text)
{
    if (!text.length || *text.at != '#') return false;
    size_t end = 1;
    while (end < text.length && text.at[end] == '#')
        end++;
    if (end > 2 && end + 1 < text.length) /* a cell too narrow for its number */
        return strchr(",;\t", text.at[end]) && clr_is_digit(text.at[end + 1]);
    while (end < text.length && !strchr(",;\t ", text.at[end]))
        end++;
    return clr_span_among((clr_span){text.at, end},
                          "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! "
                          "#nv #wert! #zahl! #bezug! #valeur! #nombre!");
}

bool clr_cell_is_spoilt(clr_cell cell)
{
    size_t digits = 0, letters = 0, date_marks = 0;
    const char *at = cell.text.at;
    for (size_t i = 0; i < cell.text.length; i++) {
        digits += clr_is_digit(at[i]);
        letters += clr_is_letter(at[i]);
        date_marks += i && i + 1 < cell.text.length && strchr("-/:", at[i]);
    }
    if (!digits) return clr_starts_with_sheet_error(cell.text);
    bool starts_well = clr_is_digit(at[at[0] == '-']);
    if (clr_span_has(cell.text, '.') || clr_span_has(cell.text, ','))
        return starts_well || letters <= 1;
    return clr_starts_with_sheet_error(cell.text) || (letters <= starts_well && !date_marks);
}
