/* The Model class: a source written with the type `real`, which is built for a precision when
 * asked. */
#include "program/programs.h"

PY_CLASS(model, .name = "claret.Model", .wanted = "a Model");

static PyObject *read_model(py_call *call, const char *given, bool is_path)
{
    claret_program_options options = py_build_options(call, &ARG(2));
    claret_model *model;
    if (!PY_RUN(call, is_path ? claret_model_from_file(&model, given, &options)
                              : claret_model_from_text(&model, given, &options)))
        return NULL;
    return py_adopt(call, &py_model_class, ARG(0), model);
}

PY_CONSTRUCTOR(Model, "source, *, " PY_BUILD_OPTIONS)
{
    return read_model(call, py_text(call, ARG(1), NULL), false);
}

PY_DEFINE(model_from_file, "cls, /, path, *, " PY_BUILD_OPTIONS,
          "A Model of the source in the file at `path`.")
{
    return read_model(call, py_path(call, ARG(1)), true);
}

PY_DEFINE(program, "self, /, real, queue=None",
          "The Program in the precision `real`, such as 'float32', built once for `queue`.")
{
    claret_model *model = py_unwrap(call, &py_model_class, ARG(0));
    claret_dtype real = py_dtype(call, ARG(1), 0);
    claret_queue *queue = py_queue(call, ARG(2));
    claret_program *program;
    if (!PY_RUN(call, claret_model_program(&program, model, queue, real))) return NULL;
    return py_adopt(call, &py_program_class, NULL, program);
}

PY_PART(models)
{
    static const char doc[] =
        "Model(source, *, " PY_BUILD_OPTIONS ")\n"
        "--\n\n"
        "OpenCL C that is written with the type `real`, to be built in any precision.\n\n"
        "`source` is the text. `name`, `defines`, `include_folders`, `flags` and\n"
        "`structs` are as for a Program. Nothing is built before `program` is called.";
    model_from_file_def.name = "from_file";
    return py_add_class(&py_model_class,
                        PY_SLOTS({Py_tp_doc, (void *)doc}, {Py_tp_new, Model_new})) &&
           py_add_class_method(py_model_class.type, &model_from_file_def) &&
           PY_METHODS(py_model_class.type, &program_def);
}
