/* Splits a line of a text table into cells, and reads the number in a cell. */
#include "io/text/cell.h"

#include "base/alloc.h"
#include "base/number.h"
#include "io/text/decimal.h"

/* The length of the quoted text at the start, with its quotes; 0 when there is none. */
static size_t quoted_length(clr_text_span text)
{
    if (!text.length || *text.at != '"') return 0;
    for (size_t i = 1; i < text.length; i++) {
        if (text.at[i] != '"') continue;
        if (i + 1 == text.length || text.at[i + 1] != '"') return i + 1;
        i++;
    }
    return 0;
}

static size_t cell_end(clr_text_span text, size_t end, char separator)
{
    if (separator != ' ') {
        const char *found =
            end < text.length ? memchr(text.at + end, separator, text.length - end) : NULL;
        return found ? (size_t)(found - text.at) : text.length;
    }
    while (end < text.length && !clr_is_blank(text.at[end]))
        end++;
    return end;
}

bool clr_cells_next(clr_cells *cells, clr_cell *cell)
{
    clr_text_span rest = cells->rest;
    char separator = cells->separator;
    while (rest.length && clr_is_blank(*rest.at) && (*rest.at != '\t' || separator != '\t'))
        rest = clr_text_span_after(rest, 1);
    if (cells->done || (separator == ' ' && !rest.length)) return false;

    size_t quoted = quoted_length(rest);
    size_t end = cell_end(rest, quoted, separator);
    cells->done = end == rest.length;
    cells->rest = clr_text_span_after(rest, end + !cells->done);

    clr_text_span raw = clr_text_span_trim((clr_text_span){rest.at, end});
    *cell = (clr_cell){raw, raw, separator == ';' || separator == '\t'};
    if (quoted && quoted == raw.length)
        *cell = (clr_cell){clr_text_span_trim((clr_text_span){raw.at + 1, quoted - 2}), raw, true};
    return true;
}

static const char *take_digits(clr_numeral *out, const char *in)
{
    size_t length = out->length;
    while (clr_is_digit(*in))
        out->text[length++] = *in++;
    out->length = length;
    return in;
}

/* Fortran writes D for E, and leaves the letter out before an exponent of three digits. */
static bool take_exponent(clr_numeral *out, const char *in, size_t units)
{
    bool letter = strchr("eEdD", *in);
    bool implied = units <= 1 && out->decimals >= 3 && strlen(in) == 4 && strchr("123", in[1]);
    in += letter;
    out->whole = false;
    out->text[out->length++] = 'e';
    bool sign = *in == '-' || *in == '+';
    if (sign) out->text[out->length++] = *in++;
    return (letter || (sign && implied)) && *in && !*take_digits(out, in);
}

static bool take_finite(clr_numeral *out, const char *start, char decimal, bool spaces)
{
    /* The point in 1.234e5 parts no thousands, whatever the other cells use. */
    if (decimal == ',' && start[1] == '.' && strpbrk(start, "eE") && !strchr(start, ','))
        decimal = '.';
    const char *in = take_digits(out, start), *group;
    size_t units = (size_t)(in - start);
    char mark = *in;
    bool groups = mark == (decimal == '.' ? ',' : '.') || mark == '\'' || (spaces && mark == ' ');
    while (groups && units && units <= 3 && *start != '0' && *in == mark) {
        in = take_digits(out, group = in + 1);
        if (in - group != 3) return false;
    }
    out->whole = *in != decimal;
    if (!out->whole) {
        out->text[out->length++] = '.';
        in = take_digits(out, group = in + 1);
        out->decimals = (size_t)(in - group);
        if (!out->decimals && decimal == ',') return false;
    }
    return units + out->decimals > 0 && (!*in || take_exponent(out, in, units));
}

/* With the spellings of Microsoft's C library, which pads them with zeros. */
static bool take_special(clr_numeral *out, const char *in)
{
    clr_text_span word = {in, strlen(in)};
    while (*in == '1' && in[word.length - 1] == '0')
        word.length--;
    bool infinite = clr_text_span_among(word, "inf infinity 1.#inf");
    memcpy(out->text + out->length, infinite ? "inf" : "nan", 3);
    out->length += 3;
    return infinite || clr_text_span_among(word, "nan nan(ind) nan(snan) 1.#qnan 1.#snan 1.#ind");
}

/* Takes a typographic sign, a no-break space or a full-width digit from the start, and adds its
 * ASCII. Gives NULL for any other character. */
static char *take_typographic(char *out, clr_text_span *text)
{
    static const char *const forms[][2] = {
        {"\u2212", "-"},   {"\u2013", "-"}, {"\uFF0D", "-"}, {"\uFF0E", "."}, {"\u2019", "'"},
        {"\u221E", "inf"}, {"\u2009", " "}, {"\u202F", " "}, {"\u00A0", " "}, {"\xA0", " "}};
    if (text->length >= 3 && clr_text_span_starts(*text, "\xEF\xBC") &&
        (text->at[2] & 0xF0) == 0x90) {
        *out = (char)('0' + (text->at[2] & 0xF));
        *text = clr_text_span_after(*text, 3);
        return out + 1;
    }
    for (size_t i = 0; i < CLR_COUNT(forms); i++) {
        if (!clr_text_span_starts(*text, forms[i][0])) continue;
        *text = clr_text_span_after(*text, strlen(forms[i][0]));
        return stpcpy(out, forms[i][1]);
    }
    return NULL;
}

enum { AT_ONCE = sizeof(uint64_t) };

/* Says how many of the next eight characters are digits before any other, and gives their values.
 */
static int leading_digits(uint64_t *values, const char *at)
{
    memcpy(values, at, AT_ONCE);
    *values ^= 0x3030303030303030;
    uint64_t others = (*values | (*values + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0;
    return others ? __builtin_ctzll(others) / 8 : AT_ONCE;
}

static const char *skip_digits(const char *at)
{
    for (uint64_t values;; at += AT_ONCE) {
        int count = leading_digits(&values, at);
        if (count < AT_ONCE) return at + count;
    }
}

static const char *skip_sign(const char *at)
{
    return at + ((*at == '-') | (*at == '+'));
}

/* Nearly every cell is a number as C spells it already, and needs only to be copied. */
static bool take_plain(clr_numeral *out, clr_text_span text)
{
    memcpy(out->text, text.at, text.length);
    memset(out->text + text.length, 0, AT_ONCE);
    const char *first = skip_sign(out->text), *point = skip_digits(first), *at = point;
    if (*at == '.') at = skip_digits(at + 1);
    out->decimals = at > point ? (size_t)(at - point - 1) : 0;
    if (*at == 'e' && clr_is_digit(*skip_sign(at + 1))) at = skip_digits(skip_sign(at + 1));
    out->whole = at == point;
    out->length = text.length;
    return point > first && at == out->text + text.length;
}

bool clr_cell_numeral(clr_numeral *numeral, clr_cell cell, char decimal)
{
    char plain[sizeof numeral->text - AT_ONCE], *end = plain, *in = plain;
    if (cell.text.length + 5 > sizeof plain) return false;
    if (decimal == '.' && cell.text.length && take_plain(numeral, cell.text)) return true;
    for (clr_text_span rest = cell.text; rest.length;) {
        if ((signed char)*rest.at > 0)
            *end++ = *rest.at++, rest.length--;
        else if ((end = take_typographic(end, &rest)))
            cell.spaced_groups = true;
        else
            return false;
    }
    while (end > plain && end[-1] == ' ')
        end--;
    end[0] = end[1] = end[2] = '\0';
    while (*in == ' ')
        in++;
    numeral->length = numeral->decimals = numeral->whole = 0;
    if (*in == '-' || *in == '+') numeral->text[numeral->length++] = *in++;
    bool read = (clr_is_digit(*in) || *in == '.' || *in == ',') && in[2] != '#'
                    ? take_finite(numeral, in, decimal, cell.spaced_groups)
                    : take_special(numeral, in);
    memset(numeral->text + numeral->length, 0, AT_ONCE);
    return read;
}

/* Appends the digits that follow, and gives their end. Too many of them wrap around. */
static const char *add_digits(uint64_t *number, const char *at)
{
    static const uint32_t scales[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    for (int count = AT_ONCE; count == AT_ONCE; at += count) {
        uint64_t values;
        count = leading_digits(&values, at);
        values = values << (4 * (AT_ONCE - count)) << (4 * (AT_ONCE - count));
        values = (values * 10 + (values >> 8)) & 0x00FF00FF00FF00FF;
        values = (values * 100 + (values >> 16)) & 0x0000FFFF0000FFFF;
        *number = *number * scales[count] + (uint32_t)(values * 10000 + (values >> 32));
    }
    return at;
}

double clr_numeral_value(const clr_numeral *numeral)
{
    enum { LONGEST_POWER = 4 };
    const char *first = skip_sign(numeral->text);
    uint64_t digits = 0, power = 0;
    const char *at = add_digits(&digits, first);
    bool has_point = *at == '.';
    if (has_point) at = add_digits(&digits, at + 1);
    ptrdiff_t count = at - first - has_point;
    for (; count > CLR_DECIMAL_DIGITS && (*first == '0' || *first == '.'); first++)
        count -= *first == '0';
    bool is_plain = count <= CLR_DECIMAL_DIGITS && (!*at || *at == 'e');
    int exponent = -(int)numeral->decimals;
    if (*at == 'e') {
        const char *start = skip_sign(at + 1);
        is_plain &= add_digits(&power, start) - start <= LONGEST_POWER;
        if (is_plain) exponent += at[1] == '-' ? -(int)power : (int)power;
    }
    double size;
    if (!is_plain || !clr_decimal_value(&size, (clr_decimal){digits, exponent}))
        return clr_strtod(numeral->text, NULL);
    return *numeral->text == '-' ? -size : size;
}

unsigned clr_cell_kind(clr_cell cell)
{
    if (!cell.text.length) return CLR_CELL_EMPTY;
    clr_numeral numeral;
    bool by_point = clr_cell_numeral(&numeral, cell, '.');
    bool has_comma = clr_text_span_has(cell.text, ',');
    if (by_point && numeral.whole && !has_comma) return CLR_CELL_WHOLE;
    if (by_point && numeral.decimals > 3 && !has_comma) /* the usual case, in one pass */
        return memchr(numeral.text, 'e', numeral.length) ? CLR_CELL_REAL : CLR_CELL_POINT;
    bool by_comma = clr_cell_numeral(&numeral, cell, ',');
    if (by_point && by_comma) return has_comma ? CLR_CELL_UNSURE_COMMA : CLR_CELL_REAL;
    if (by_point || by_comma) return by_point ? CLR_CELL_POINT : CLR_CELL_COMMA;
    return clr_text_span_among(cell.text, "na n/a #n/a <na> null none") ? CLR_CELL_ABSENT
                                                                        : CLR_CELL_WORD;
}

bool clr_starts_with_sheet_error(clr_text_span text)
{
    if (!text.length || *text.at != '#') return false;
    size_t end = 1;
    while (end < text.length && text.at[end] == '#')
        end++;
    if (end > 2 && end + 1 < text.length) /* a cell too narrow for its number */
        return strchr(",;\t", text.at[end]) && clr_is_digit(text.at[end + 1]);
    while (end < text.length && !strchr(",;\t ", text.at[end]))
        end++;
    return clr_text_span_among(
        (clr_text_span){text.at, end},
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
    if (clr_text_span_has(cell.text, '.') || clr_text_span_has(cell.text, ','))
        return starts_well || letters <= 1;
    return clr_starts_with_sheet_error(cell.text) || (letters <= starts_well && !date_marks);
}
