/* The public calls that evaluate a text, and give its value or all its outputs. */
#include "eval/script.h"

#include <claret/bundle.h>
#include <claret/eval.h>
#include <claret/transfer.h>

claret_status clr_eval_parsed(claret_array **out, claret_queue *queue, const clr_parsed_text *text,
                              claret_args args)
{
    clr_script s;
    claret_status status = clr_script_run(&s, queue, text, args, (clr_script_options){0});
    if (!out) return clr_script_end(&s, status);
    claret_array *result = NULL;
    if (!status) status = clr_script_result(&result, &s, s.value);
    *out = claret_array_retain(result);
    return clr_array_keep_if_ok(out, clr_script_end(&s, status));
}

claret_status claret_eval(claret_array **out, claret_queue *queue, const char *text,
                          claret_args args)
{
    if (out) *out = NULL;
    CLR_REQUIRE(text);
    clr_parsed_text parsed;
    CLR_TRY(clr_parse(&parsed, text));
    claret_status status = clr_eval_parsed(out, queue, &parsed, args);
    clr_parsed_text_free(&parsed);
    return status;
}

/* One of the two outputs is NULL. */
static claret_status eval_number(double *real, int64_t *integer, claret_queue *queue,
                                 const char *text, claret_args args)
{
    claret_array *value;
    CLR_TRY(claret_eval(&value, queue, text, args));
    claret_status status =
        real ? claret_read_double(real, value) : claret_read_integer(integer, value);
    claret_array_release(value);
    return status;
}

claret_status claret_eval_double(double *out, claret_queue *queue, const char *text,
                                 claret_args args)
{
    CLR_REQUIRE(out);
    *out = 0;
    return eval_number(out, NULL, queue, text, args);
}

claret_status claret_eval_integer(int64_t *out, claret_queue *queue, const char *text,
                                  claret_args args)
{
    CLR_REQUIRE(out);
    *out = 0;
    return eval_number(NULL, out, queue, text, args);
}

static claret_status add_result(claret_bundle *bundle, const char *name, clr_script *s,
                                claret_expr *node)
{
    claret_array *result;
    CLR_TRY(clr_script_result(&result, s, node));
    return claret_bundle_set(bundle, name, result);
}

static claret_status collect_outputs(claret_bundle **out, clr_script *s)
{
    CLR_TRY(claret_bundle_create(out));
    for (const clr_binding *output = s->first_output; output; output = output->next_output)
        CLR_TRY(add_result(*out, output->variable->name, s, output->node));
    return s->is_bare ? add_result(*out, "", s, s->value) : CLARET_OK;
}

claret_status claret_eval_all(claret_bundle **out, claret_queue *queue, const char *text,
                              claret_args args)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(text);
    clr_parsed_text parsed;
    CLR_TRY(clr_parse(&parsed, text));
    clr_script s;
    claret_status status =
        clr_script_run(&s, queue, &parsed, args, (clr_script_options){.has_outputs = true});
    status = clr_script_end(&s, status ? status : collect_outputs(out, &s));
    clr_parsed_text_free(&parsed);
    if (status) {
        claret_bundle_release(*out);
        *out = NULL;
    }
    return status;
}
