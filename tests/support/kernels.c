/* Builds programs and kernels from text, and checks the arrays that they fill. */
#include "kernels.h"

void check_ints(const claret_array *array, const int32_t *wanted, size_t count, const char *file,
                int line)
{
    int32_t got[64] = {0};
    REQUIRE(count <= CLR_COUNT(got));
    OK(claret_download(array, got, count * sizeof *got));
    for (size_t i = 0; i < count; i++)
        if (got[i] != wanted[i])
            fail_at(file, line, "element %zu is %d, not %d", i, got[i], wanted[i]);
}

claret_program *new_program(const char *text, const claret_program_options *options)
{
    claret_program *program;
    OK(claret_program_from_text(&program, shared_queue(), text, options));
    return program;
}

claret_kernel *new_kernel(claret_program *program, const char *name)
{
    claret_kernel *kernel;
    OK(claret_kernel_create(&kernel, program, name, NULL));
    return kernel;
}

claret_kernel *kernel_from(const char *text, const char *name)
{
    claret_program *program = new_program(text, NULL);
    claret_kernel *kernel = new_kernel(program, name);
    claret_program_release(program);
    return kernel;
}

claret_array *new_array(claret_dtype dtype, int64_t count, const void *elements)
{
    claret_array *array;
    OK(claret_upload(&array, shared_queue(), dtype, CLARET_SHAPE(count), elements));
    return array;
}

int32_t answer_of(claret_program *program)
{
    claret_kernel *kernel = new_kernel(program, "answer");
    claret_program_release(program);
    int32_t answer = -1;
    claret_array *out = new_array(CLARET_I32, 1, &answer);
    OK(claret_launch(kernel, shared_queue(), ARGS(NEXT(out)), NULL));
    OK(claret_download(out, &answer, sizeof answer));
    claret_array_release(out);
    claret_kernel_release(kernel);
    return answer;
}
