/* claret.eval and claret.eval_all, which run NumPy-style text on named operands. */
#include "array/bundles.h"
#include "array/operands.h"
#include "ops/random.h"

static PyObject *text_result(py_call *call, claret_array *array, claret_args operands)
{
    call->gives_scalar = !py_views_any(array, operands);
    return py_result(call, array);
}

/* Host data is refused, because a text may write to it. */
static claret_args named_operands(py_call *call)
{
    claret_arg *args = py_scratch(call, call->named.count, sizeof *args);
    for (size_t i = 0; args && i < call->named.count; i++) {
        PyObject *object = call->named.items[i];
        args[i].name = py_text(call, call->named.names[i], NULL);
        if (py_is_array(object))
            args[i].value = claret_value_array(py_array_handle(call, object));
        else if (!py_number(call, object, &args[i].value) &&
                 !py_generator(call, object, &args[i].value))
            py_fail(call, PyExc_TypeError,
                    "%R must be a claret.Array or a number, not %R; see claret.asarray",
                    call->named.names[i], Py_TYPE(object));
    }
    return (claret_args){call->named.count, args};
}

PY_DEFINE(eval, "text, /, **operands",
          "Runs statements in NumPy's style as fused kernels, and gives the last one's value.\n\n"
          "    claret.eval(\"(x*x + v*v) / m\", x=x, v=v, m=2)\n\n"
          "`text` is in Claret's language of expressions, and `operands` gives its names their\n"
          "arrays and numbers. Ordinary array code is fused too, and needs no text.")
{
    const char *text = py_text(call, ARG(0), NULL);
    claret_args args = named_operands(call);
    claret_queue *queue = py_call_queue(call);
    return PY_RUN(call, claret_eval(OUT, queue, text, args)) ? text_result(call, call->made, args)
                                                             : NULL;
}

PY_DEFINE(eval_all, "text, /, **operands",
          "Runs `text` as `eval` does, and gives a dict of the names that it assigns or writes.\n\n"
          "`operands` gives the text's names their arrays and numbers.")
{
    const char *text = py_text(call, ARG(0), NULL);
    claret_args args = named_operands(call);
    claret_queue *queue = py_call_queue(call);
    claret_bundle *bundle;
    return PY_RUN(call, claret_eval_all(&bundle, queue, text, args))
               ? py_from_bundle(call, bundle, &args)
               : NULL;
}

PY_PART(eval)
{
    return PY_FUNCTIONS(&eval_def, &eval_all_def);
}
