/* Reads a command's operands, [NAME=]FILE and NAME=NUMBER, and gives each a name. */
#include "data/inputs.h"

#include "common/report.h"
#include "data/uses.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each of these gives a value of no kind for text of another form, and sets errno to ERANGE for a
 * number that is too large. */

static claret_value integer_operand(const char *text)
{
    const char *digits = text + (*text == '-' || *text == '+');
    if (!isdigit((unsigned char)*digits)) return (claret_value){0};
    int base = strncasecmp(digits, "0x", 2) == 0 ? 16 : 10;
    char *end;
    claret_value value = *text == '-' ? claret_value_int(strtoll(text, &end, base))
                                      : claret_value_uint(strtoull(text, &end, base));
    if (*end) return (claret_value){0};
    bool fits_int = value.as.natural <= INT64_MAX;
    return fits_int ? claret_value_int(value.as.integer) : value;
}

static double read_part(const char *text, char **end)
{
    int earlier = errno;
    double part = strtod(text, end);
    if (!isinf(part)) errno = earlier; /* underflow rounds, as in any literal */
    return part;
}

static claret_value read_inexact(const char *text)
{
    const char *closer = *text == '(' ? ")" : "";
    text += strlen(closer);
    char *end;
    errno = 0;
    double real = read_part(text, &end), imag = real;
    if (end == text) return (claret_value){0};
    if (strcmp(end, closer) == 0) return claret_value_float(real);
    if (*end == '+' || *end == '-')
        imag = read_part(end, &end);
    else
        real = 0;
    bool complete = (*end == 'j' || *end == 'J') && strcmp(end + 1, closer) == 0;
    return complete ? claret_value_complex(real, imag) : (claret_value){0};
}

static claret_value number_operand(const char *text)
{
    errno = 0;
    if (strcasecmp(text, "true") == 0) return claret_value_bool(true);
    if (strcasecmp(text, "false") == 0) return claret_value_bool(false);
    claret_value value = integer_operand(text);
    return value.kind ? value : read_inexact(text);
}

/* The file's name without its folder and extensions, as in .csv.gz, made an identifier. */
static char *name_from_path(const char *path)
{
    const char *slash = strrchr(path, '/'), *start = slash ? slash + 1 : path;
    int length = (int)strlen(start);
    if (length > 3 && strcasecmp(start + length - 3, ".gz") == 0) length -= 3;
    const char *dot = memrchr(start, '.', (size_t)length);
    if (dot && dot != start) length = (int)(dot - start);
    char *name;
    if (asprintf(&name, "%s%.*s", isdigit((unsigned char)*start) ? "_" : "", length, start) < 0)
        return NULL;
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    return name;
}

int cli_input_read(cli_input *input, const char *path, const claret_load_options *load)
{
    *input = (cli_input){.word = path};
    CLI_TRY(cli_selection_parse(&input->selection, path));
    path = strcmp(input->selection.path, "-") == 0 ? "/dev/stdin" : input->selection.path;
    claret_load_options options = *load;
    options.name = input->selection.name;
    options.stays_open = true;
    input->name = name_from_path(options.name ? options.name : path);
    if (!input->name) return cli_out_of_memory();
    stat(path, &input->identity);
    return cli_check(claret_file_read(&input->file, path, &options));
}

bool cli_input_is_array(const cli_input *input)
{
    const claret_file_info *info = claret_file_describe(input->file);
    return input->selection.name || input->selection.count || info->format == CLARET_FORMAT_NPY ||
           (info->format == CLARET_FORMAT_TIFF && info->count == 1);
}

bool cli_input_is_file(const cli_input *input, const char *path)
{
    struct stat other;
    return S_ISREG(input->identity.st_mode) && stat(path, &other) == 0 &&
           other.st_dev == input->identity.st_dev && other.st_ino == input->identity.st_ino;
}

static bool exists(const char *path)
{
    return strcmp(path, "-") == 0 || access(path, F_OK) == 0 || errno != ENOENT;
}

static int read_named(cli_input *input, const char *word, const char *value,
                      const claret_load_options *load)
{
    input->number = number_operand(value);
    if (input->number.kind)
        return errno == ERANGE ? cli_misuse("%s: the number does not fit 64 bits", word) : CLI_OK;
    cli_selection selection;
    int status = cli_selection_parse(&selection, value);
    bool is_file = !status && exists(selection.path);
    free(selection.path);
    CLI_TRY(status);
    if (is_file) return cli_input_read(input, value, load);
    return cli_fail("%s: '%s' is not a number, and no file has that name", word, value);
}

int cli_input_parse(cli_input *input, const char *word, const claret_load_options *load)
{
    *input = (cli_input){0};
    size_t length = cli_name_length(word);
    if (!length || word[length] != '=') return cli_input_read(input, word, load);
    const char *value = word + length + 1;
    /* Instruments write files such as T=300.dat. */
    if (exists(word) && !exists(value) && !number_operand(value).kind)
        return cli_input_read(input, word, load);
    CLI_TRY(read_named(input, word, value, load));
    free(input->name);
    input->word = word;
    input->named = true;
    input->name = strndup(word, length);
    return input->name ? CLI_OK : cli_out_of_memory();
}

void cli_input_free(cli_input *input)
{
    claret_file_release(input->file);
    free(input->selection.path);
    free(input->name);
}

static int check_inputs(cli_inputs inputs, const claret_load_options *load)
{
    bool tables = false;
    for (const cli_input *input = inputs.items; input < inputs.items + inputs.count; input++) {
        tables |= input->file && claret_file_describe(input->file)->format == CLARET_FORMAT_TEXT;
        for (const cli_input *earlier = inputs.items; earlier < input && input->named; earlier++)
            if (earlier->named && strcmp(input->name, earlier->name) == 0)
                return cli_misuse("the name %s is given twice", input->name);
    }
    if (!tables && (load->columns || load->dtype || load->first_line || load->last_line))
        return cli_misuse("--columns, --dtype and --lines are for text tables, and no file is one");
    return CLI_OK;
}

int cli_inputs_parse(cli_inputs *inputs, size_t count, char **words,
                     const claret_load_options *load)
{
    *inputs = (cli_inputs){calloc(count + 1, sizeof *inputs->items), 0};
    if (!inputs->items) return cli_out_of_memory();
    for (size_t i = 0; i < count; i++)
        CLI_TRY(cli_input_parse(&inputs->items[inputs->count++], words[i], load));
    return check_inputs(*inputs, load);
}

void cli_inputs_free(cli_inputs inputs)
{
    for (size_t i = 0; i < inputs.count; i++)
        cli_input_free(&inputs.items[i]);
    free(inputs.items);
}
