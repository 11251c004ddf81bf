/* Matches the operands of `claret run` to the kernel's parameters, and converts each to its
 * parameter's type. */
#include "run/arguments.h"

#include "common/report.h"
#include "data/bindings.h"

#include <stdlib.h>
#include <string.h>

cli_argument *cli_call_find(const cli_call *call, const char *name, size_t length)
{
    for (size_t i = 0; i < call->count; i++) {
        const char *own = call->arguments[i].parameter->name;
        if (strncmp(own, name, length) == 0 && !own[length]) return &call->arguments[i];
    }
    return NULL;
}

static int give_element(cli_argument *argument, const claret_array *array)
{
    if (claret_array_size(array) != 1)
        return cli_fail("%s takes one %s, and was given %lld", argument->parameter->name,
                        argument->parameter->type, (long long)claret_array_size(array));
    argument->bytes = malloc(claret_array_bytes(array));
    if (!argument->bytes) return cli_out_of_memory();
    argument->value = claret_value_element(argument->bytes, claret_array_dtype(array));
    return cli_check(claret_download(array, argument->bytes, claret_array_bytes(array)));
}

static int give_array(cli_argument *argument, const claret_array *loaded, bool may_cast)
{
    bool by_value = argument->parameter->kind == CLARET_PARAMETER_VALUE;
    CLI_TRY(cli_array_adapt(&argument->array, loaded, argument->parameter, may_cast || by_value));
    if (by_value) return give_element(argument, argument->array.passed);
    argument->value = CLARET_VALUE(argument->array.passed);
    return CLI_OK;
}

static int give_number(cli_argument *argument, claret_value number)
{
    const claret_parameter *parameter = argument->parameter;
    argument->value = number;
    if (parameter->kind != CLARET_PARAMETER_LOCAL) return CLI_OK;
    if (number.kind != CLARET_VALUE_INT || number.as.integer < 0 || number.as.integer > INT32_MAX)
        return cli_misuse("%s is local memory, and takes a number of elements", parameter->name);
    argument->value =
        claret_value_local((size_t)number.as.integer * (parameter->bytes ? parameter->bytes : 1));
    return CLI_OK;
}

/* "1,2,3" is read as a table of one column, whose reader checks each number against the dtype. */
static int give_lanes(cli_argument *argument, claret_queue *queue, const char *list)
{
    if (argument->value.kind)
        return cli_misuse("the name %s is given twice", argument->parameter->name);
    char *text = strdup(list);
    if (!text) return cli_out_of_memory();
    for (char *comma = text; (comma = strchr(comma, ','));)
        *comma = '\n';
    claret_file *file;
    claret_array *lanes = NULL;
    claret_status status = claret_file_parse(
        &file, text, strlen(text),
        CLARET_OPTIONS(claret_load_options, .dtype = cli_lane_dtype(argument->parameter->dtype),
                       .first_line = 1, .decimal = '.'));
    if (!status) status = claret_file_load_whole(&lanes, queue, file);
    size_t items = 1;
    for (const char *at = list; *at; at++)
        items += *at == ',';
    int result = status || claret_array_size(lanes) != (int64_t)items
                     ? cli_misuse("%s=%s is not a %s", argument->parameter->name, list,
                                  claret_dtype_c_name(argument->parameter->dtype))
                     : give_array(argument, lanes, false);
    claret_array_release(lanes);
    claret_file_release(file);
    free(text);
    return result;
}

/* Takes the words such as by=1,2,3 out of the list. */
static int bind_vectors(cli_call *call, size_t *count, char **words)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        size_t length = cli_name_length(words[i]);
        cli_argument *argument = cli_call_find(call, words[i], length);
        if (argument && words[i][length] == '=' && strchr(words[i], ',') &&
            argument->parameter->kind == CLARET_PARAMETER_VALUE &&
            claret_dtype_kind(argument->parameter->dtype) == CLARET_KIND_VECTOR)
            CLI_TRY(give_lanes(argument, call->queue, words[i] + length + 1));
        else
            words[kept++] = words[i];
    }
    *count = kept;
    return CLI_OK;
}

/* A mistyped name must not pass unnoticed. */
static int check_all_are_used(const cli_call *call, const cli_bindings *bindings, cli_inputs inputs)
{
    for (cli_input *input = inputs.items; input < inputs.items + inputs.count; input++) {
        size_t i = 0;
        while (i < bindings->count && bindings->sources[i].input != input)
            i++;
        if (i < bindings->count) continue;
        cli_complain("%s is for no remaining parameter of %s", input->word,
                     claret_kernel_describe(call->kernel)->declaration);
        cli_list_names((cli_inputs){input, 1});
        return CLI_FAILED;
    }
    return CLI_OK;
}

static int give_all(cli_call *call, const cli_bindings *bindings)
{
    for (size_t i = 0; i < bindings->count; i++) {
        const claret_arg *arg = &bindings->args[i];
        const claret_file *file = bindings->sources[i].input->file;
        cli_argument *argument = cli_call_find(call, arg->name, strlen(arg->name));
        /* A table's numbers have no dtype of their own. */
        bool is_text = file && claret_file_describe(file)->format == CLARET_FORMAT_TEXT;
        CLI_TRY(file ? give_array(argument, arg->value.as.array, call->cast || is_text)
                     : give_number(argument, arg->value));
    }
    return CLI_OK;
}

static int bind_inputs(cli_call *call, cli_inputs inputs)
{
    cli_uses uses = {.names = calloc(call->count + 1, sizeof(char *))};
    if (!uses.names) return cli_out_of_memory();
    for (size_t i = 0; i < call->count; i++)
        if (!call->arguments[i].value.kind)
            uses.names[uses.count++] = (char *)call->arguments[i].parameter->name;
    cli_bindings bindings;
    int status = cli_bindings_resolve(&bindings, &uses, inputs);
    if (!status) status = check_all_are_used(call, &bindings, inputs);
    if (!status) status = cli_bindings_load(&bindings, call->queue);
    if (!status) status = give_all(call, &bindings);
    cli_bindings_free(&bindings);
    free(uses.names);
    return status;
}

int cli_call_bind(cli_call *call, size_t count, char **words, const claret_load_options *load)
{
    size_t parameters = claret_kernel_describe(call->kernel)->parameter_count;
    call->arguments = calloc(parameters + 1, sizeof *call->arguments);
    if (!call->arguments) return cli_out_of_memory();
    for (call->count = 0; call->count < parameters; call->count++)
        call->arguments[call->count].parameter = claret_kernel_parameter(call->kernel, call->count);
    CLI_TRY(bind_vectors(call, &count, words));
    CLI_TRY(cli_inputs_parse(&call->inputs, count, words, load));
    return bind_inputs(call, call->inputs);
}

void cli_call_free(cli_call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        cli_array_free(&call->arguments[i].array);
        free(call->arguments[i].bytes);
    }
    free(call->arguments);
    cli_inputs_free(call->inputs);
    claret_kernel_release(call->kernel);
}
