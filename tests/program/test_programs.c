/* The caller's programs: from text, files, binaries and objects; their logs and signatures. */
#include "support/kernels.h"

#include "base/file.h"
#include "driver/build_log.h"
#include "kernel/program.h"
#include "program/compile.h"

#include <glob.h>

#define ANSWER(value) "kernel void answer(global int *out) { *out = " value "; }\n"

static const char typedefs[] =
    "#warning mind the gap\n"
    "#define INDEX unsigned short\n"
    "typedef INDEX slot; typedef slot place; typedef float4 colour; typedef global long *cells;\n"
    "typedef struct { char tag; float3 at; } site;\n"
    "kernel void many(global const place *a, constant colour *b, local colour *c, cells d,\n"
    "                 place e, site f, global void *g, global const half *h, unsigned int i) {}\n"
    "kernel void answer(global int *out) { *out = 42; }\n"
    "kernel void store(global place *out, place value) { *out = value; }\n";

TEST(defines_and_flags_reach_the_compiler)
{
    claret_program *program =
        new_program("#if !defined __FAST_RELAXED_MATH__ || __OPENCL_C_VERSION__ != 120\n"
                    "#error\n#endif\n" ANSWER("ON + TWICE(N) + SPACED + LAST"),
                    PROGRAM_OPTIONS(.defines = CLARET_STRINGS("ON", "N=10", "TWICE(x)=(2 * (x))"),
                                    .flags = "-D 'SPACED=100 + 200' -cl-fast-relaxed-math "
                                             "-DLAST=4000"));
    assert_holds(claret_program_source(program), "#define N 10\n");
    assert_int_equal(answer_of(program), 4321);
}

TEST(a_program_that_the_caller_built_can_be_wrapped)
{
    skip_on_early_rusticl("such a program's loops cannot be watched");
    const char *text = ANSWER("7");
    cl_int code;
    cl_context context = claret_context_cl(claret_queue_context(shared_queue()));
    cl_program raw = clr_cl.CreateProgramWithSource(context, 1, &text, NULL, &code);
    CL_OK(code);
    claret_program *program;
    FAILS(CLARET_ERROR_VALUE, "is not built", claret_program_wrap(&program, shared_queue(), raw));
    CL_OK(clr_cl.BuildProgram(raw, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    OK(claret_program_wrap(&program, shared_queue(), raw));
    CL_OK(clr_cl.ReleaseProgram(raw));
    assert_ptr_equal(claret_program_cl(program), raw);
    assert_int_equal(answer_of(program), 7);
}

TEST(unknown_parameters_are_refused_unless_arguments_are_trusted)
{
    claret_program *program = new_program("kernel void put(global int *out, short a) { *out = a; }",
                                          PROGRAM_OPTIONS(.unsaved = true));
    /* This imitates a driver that reports nothing about a kernel's parameters. */
    *strstr(program->build->signatures, "P\t") = '\0';
    claret_kernel *kernel;
    FAILS(CLARET_ERROR_VALUE, "does not tell the 2 parameters",
          claret_kernel_create(&kernel, program, NULL, NULL));
    OK(claret_kernel_create(&kernel, program, NULL,
                            CLARET_OPTIONS(claret_kernel_options, .trust_arguments = true)));
    assert_int_equal(claret_kernel_parameter(kernel, 1)->kind, CLARET_PARAMETER_UNKNOWN);
    claret_array *out = new_ramp(shared_queue(), 1, 0);
    FAILS(CLARET_ERROR_TYPE, "needs a dtype",
          claret_launch(kernel, shared_queue(), ARGS(NEXT(out), NEXT(-3)), NULL));
    claret_value typed = claret_value_typed(CLARET_VALUE(-3), CLARET_I16);
    OK(claret_launch(kernel, shared_queue(), ARGS(NEXT(out), NEXT(typed)), NULL));
    assert_ints(out, -3);
    RELEASE(out);
    claret_kernel_release(kernel);
    claret_program_release(program);
}

static claret_status try_text(const char *text, const claret_program_options *options)
{
    claret_program *program = (claret_program *)&program;
    claret_status status = claret_program_from_text(&program, shared_queue(), text, options);
    assert_null(program);
    return status;
}

static claret_status try_file(const char *path)
{
    claret_program *program;
    return claret_program_from_file(&program, shared_queue(), path, NULL);
}

TEST(bad_options_and_files_are_refused_before_a_build)
{
    uint64_t before = programs_built();
    FAILS(CLARET_ERROR_VALUE, "text is NULL", try_text(NULL, NULL));
    FAILS(CLARET_ERROR_VALUE, "does not start with a name",
          try_text("", PROGRAM_OPTIONS(.defines = CLARET_STRINGS("=1"))));
    FAILS(CLARET_ERROR_VALUE, "must be one line",
          try_text("", PROGRAM_OPTIONS(.defines = CLARET_STRINGS("A=1\n#define B"))));
    FAILS(CLARET_ERROR_VALUE, "-I lacks its value", try_text("", PROGRAM_OPTIONS(.flags = "-I")));
    FAILS(CLARET_ERROR_TYPE, "float32 is not a struct",
          try_text("", PROGRAM_OPTIONS(.structs = CLARET_DTYPES(CLARET_F32))));
    FAILS(CLARET_ERROR_IO, "absent.cl", try_file(scratch_path("absent.cl").text));
    FAILS(CLARET_ERROR_IO, "directory", try_file(scratch_path("").text));
    FILE *wide = fopen(scratch_path("wide.cl").text, "w");
    REQUIRE(wide && fwrite("\xFF\xFEk\0e\0", 6, 1, wide) == 1 && fclose(wide) == 0);
    FAILS(CLARET_ERROR_FORMAT, "UTF-16", try_file(scratch_path("wide.cl").text));
    assert_int_equal(programs_built(), before);
}

static int32_t answer_of_file(const char *path, const claret_program_options *options)
{
    claret_program *program;
    OK(claret_program_from_file(&program, shared_queue(), path, options));
    return answer_of(program);
}

TEST(files_build_however_they_were_saved_and_wherever_they_are)
{
    string main = scratch_path("my code/main.cl"), folder = scratch_path("my headers");
    write_file(main.text, "\xEF\xBB\xBF#include \"near.h\"\r\n// \xC5ngstr\xF6m\r\n"
                          "#include <far.h>\r\n" ANSWER("NEAR + FAR"));
    write_file(scratch_path("my code/near.h").text, "\xEF\xBB\xBF#define NEAR \\\r\n 1");
    write_file(scratch_path("my headers/far.h").text, "// old Mac\r#include \"farther.h\"\r");
    write_file(scratch_path("my headers/farther.h").text, "#define FAR 20\n");
    claret_program_options *options =
        PROGRAM_OPTIONS(.include_folders = CLARET_STRINGS(folder.text));
    assert_int_equal(answer_of_file(main.text, options), 21);

    uint64_t before = programs_built();
    string flags = formatted("-I \"%s\"", folder.text);
    assert_int_equal(answer_of_file(main.text, PROGRAM_OPTIONS(.flags = flags.text)), 21);
    assert_int_equal(programs_built(), before);
    write_file(scratch_path("my headers/farther.h").text, "#define FAR 30\n");
    assert_int_equal(answer_of_file(main.text, options), 31);
}

TEST(a_failed_build_gives_the_callers_files_and_lines_and_the_source)
{
    string folder = scratch_path("lines");
    write_file(scratch_path("lines/bad.h").text, "\nconstant int x = in_header;\n");
    FAILS(CLARET_ERROR_BUILD, "in_header",
          try_text("#include <bad.h>\n\n" ANSWER("in_main"),
                   PROGRAM_OPTIONS(.name = "model.cl", .real = CLARET_F32,
                                   .defines = CLARET_STRINGS("A", "B"),
                                   .include_folders = CLARET_STRINGS(folder.text))));
    assert_holds(claret_error_log(), "bad.h:2:");
    assert_holds(claret_error_log(), "model.cl:3:");
    assert_holds(claret_error_source(), "typedef float real;");
    assert_holds(claret_error_source(), "x = in_header");
}

TEST(a_log_that_ignores_line_directives_is_renumbered)
{
    clr_text log = {0};
    clr_log_renumber(&log,
                     "<kernel>:1:2: a\n<kernel>:4:7: b\n<kernel>:6:1: c\n<kernel>:99: <kernel>:",
                     "ours\n#line 1 \"a \\\"b\\\".cl\"\none\ntwo\n#line 40 \"c.h\"\nforty\n");
    assert_string_equal(log.data,
                        "<kernel>:1:2: a\na \"b\".cl:2:7: b\nc.h:40:1: c\n<kernel>:99: <kernel>:");
    clr_text_free(&log);
}

TEST(a_log_loses_only_the_drivers_own_noise)
{
    char log[] = "(): Warning: Function a is a kernel, so overriding noinline attribute.\n"
                 "Compilation started\n(): Warning: Function b is odd\n"
                 "Kernel \"a\" was successfully vectorized (16)\nlast";
    clr_log_drop_noise(log);
    assert_string_equal(log, "(): Warning: Function b is odd\nlast");
}

static void check_parameter(const claret_kernel *kernel, size_t index, claret_parameter wanted)
{
    const claret_parameter *got = claret_kernel_parameter(kernel, index);
    assert_string_equal(got->name, wanted.name);
    if (got->kind != wanted.kind || got->dtype != wanted.dtype || got->bytes != wanted.bytes ||
        got->writes != wanted.writes)
        FAIL("%s %s: kind %d, dtype %d, %zu bytes, writes %d", got->type, got->name, got->kind,
             got->dtype, got->bytes, got->writes);
}

static void check_typedefs(claret_program *program)
{
    assert_holds(claret_program_log(program), "mind the gap");
    assert_int_equal(claret_program_kernel_count(program), 3);
    assert_string_equal(claret_program_kernel_name(program, 0), "answer");
    assert_null(claret_program_kernel_name(program, 3));
    claret_dtype float4;
    OK(claret_dtype_vector(&float4, CLARET_F32, 4));
    const claret_parameter wanted[] = {
        {"a", NULL, CLARET_PARAMETER_GLOBAL, CLARET_U16, 2, false},
        {"b", NULL, CLARET_PARAMETER_CONSTANT, float4, 16, false},
        {"c", NULL, CLARET_PARAMETER_LOCAL, float4, 16, false},
        {"d", NULL, CLARET_PARAMETER_GLOBAL, CLARET_I64, 8, true},
        {"e", NULL, CLARET_PARAMETER_VALUE, CLARET_U16, 2, false},
        {"f", NULL, CLARET_PARAMETER_VALUE, 0, 32, false},
        {"g", NULL, CLARET_PARAMETER_GLOBAL, 0, 0, true},
        {"h", NULL, CLARET_PARAMETER_GLOBAL, CLARET_F16, 2, false},
        {"i", NULL, CLARET_PARAMETER_VALUE, CLARET_U32, 4, false},
    };
    claret_kernel *kernel = new_kernel(program, "many");
    for (size_t i = 0; i < CLR_COUNT(wanted); i++)
        check_parameter(kernel, i, wanted[i]);
    assert_null(claret_kernel_parameter(kernel, CLR_COUNT(wanted)));
    assert_holds(claret_kernel_describe(kernel)->declaration, "global long *d, ");
    claret_kernel_release(kernel);
    assert_int_equal(answer_of(program), 42);
}

TEST(signatures_are_known_through_typedefs_and_warnings_are_kept)
{
    skip_on_early_rusticl("it drops warnings");
    check_typedefs(new_program(typedefs, NULL));
}

TEST(signatures_and_warnings_come_back_from_the_cache)
{
    skip_on_early_rusticl("it drops warnings");
    if (!child_role()) {
        string folder = formatted("CLARET_CACHE_DIR=%s", scratch_path("cache").text);
        run_child(__func__, "cold", ENV(folder.text, "CLARET_CACHE_MB"));
        run_child(__func__, "warm", ENV(folder.text, "CLARET_CACHE_MB"));
        return;
    }
    check_typedefs(new_program(typedefs, NULL));
    assert_int_equal(cache_info().compiled == 0, strcmp(child_role(), "warm") == 0);
}

TEST(an_incomplete_struct_or_a_redefined_float_hides_no_type)
{
    claret_program *program =
        new_program("#define float int\ntypedef float number; struct hidden;\n"
                    "kernel void k(global struct hidden *a, global struct hidden *b, number c) {}",
                    NULL);
    claret_kernel *kernel = new_kernel(program, NULL);
    check_parameter(kernel, 1, (claret_parameter){"b", NULL, CLARET_PARAMETER_GLOBAL, 0, 0, true});
    check_parameter(kernel, 2,
                    (claret_parameter){"c", NULL, CLARET_PARAMETER_VALUE, CLARET_I32, 4, false});
    claret_kernel_release(kernel);
    claret_program_release(program);
}

static char *binary_of_typedefs(size_t *length, claret_binary_format format)
{
    claret_program *program = new_program(typedefs, NULL);
    void *bytes;
    OK(claret_program_binary(&bytes, length, program, format));
    claret_program_release(program);
    return bytes;
}

TEST(a_binary_keeps_signatures_and_warnings)
{
    skip_on_early_rusticl("it drops warnings");
    size_t length;
    char *bytes = binary_of_typedefs(&length, CLARET_BINARY_CLARET);
    claret_program *program;
    OK(claret_program_from_binary(&program, shared_queue(), bytes, length, NULL));
    claret_free(bytes);
    assert_string_equal(claret_program_source(program), "");
    check_typedefs(program);
}

static claret_status try_binary(const char *bytes, size_t length)
{
    claret_program *program;
    return claret_program_from_binary(&program, shared_queue(), bytes, length, NULL);
}

TEST(a_binary_is_laid_out_as_documented)
{
    size_t length;
    char *bytes = binary_of_typedefs(&length, CLARET_BINARY_CLARET);
    uint64_t words[8];
    memcpy(words, bytes, sizeof words);
    assert_memory_equal(bytes, "CLARETPB\1\0\0\0\0\0\0\0", 16);
    clr_hash checksum = clr_hash_bytes(bytes + 32, length - 32);
    assert_true(words[2] == checksum.low && words[3] == checksum.high);
    assert_int_equal(64 + words[4] + words[5] + words[6] + words[7], length);
    const char *signatures = bytes + 64 + words[4] + words[5];
    const char start[] = "\nK\tanswer\nP\t2\t1\tint\t4\tint\tout\nK\tmany\n";
    assert_memory_equal(signatures, start, sizeof start - 1);
    assert_memory_equal(signatures + words[6],
                        claret_device_describe(claret_queue_device(shared_queue()))->name,
                        words[7]);
    claret_free(bytes);
}

TEST(a_damaged_binary_never_reaches_the_driver)
{
    skip_on_early_rusticl("it aborts on a foreign binary");
    size_t length;
    char *bytes = binary_of_typedefs(&length, CLARET_BINARY_CLARET);
    FAILS(CLARET_ERROR_FORMAT, "empty", try_binary(bytes, 0));
    for (size_t at = 1; at < length; at += at < 80 ? 1 : length / 50 + 1) {
        FAILS(CLARET_ERROR_FORMAT, "cut short", try_binary(bytes, at));
        bytes[at] ^= 4;
        FAILS(CLARET_ERROR_FORMAT, at < 8 ? "" : "damaged", try_binary(bytes, length));
        bytes[at] ^= 4;
    }
    bytes[8] = 2;
    FAILS(CLARET_ERROR_FORMAT, "version 2 from a later release", try_binary(bytes, length));
    claret_free(bytes);
}

TEST(a_drivers_binary_runs_with_declared_parameters)
{
    size_t length;
    char *bytes = binary_of_typedefs(&length, CLARET_BINARY_DRIVER);
    claret_program *program;
    OK(claret_program_from_binary(&program, shared_queue(), bytes, length, NULL));
    claret_free(bytes);
    uint16_t got = 0;
    claret_array *out = new_array(CLARET_U16, 1, &got);

    /* A driver tells the names of typedefs at most. */
    claret_kernel *kernel;
    claret_status status = claret_kernel_create(&kernel, program, "store", NULL);
    if (!status) status = claret_launch(kernel, shared_queue(), ARGS(NEXT(out), NEXT(7)), NULL);
    if (status) assert_holds(claret_error_message(), "declare");
    claret_kernel_release(kernel);

    OK(claret_kernel_create(
        &kernel, program, "store",
        KERNEL_OPTIONS(.parameters = "__global unsigned short int *to, const ushort what")));
    OK(claret_launch(kernel, shared_queue(), ARGS(ARG("what", 9), ARG("to", out)), NULL));
    OK(claret_download(out, &got, sizeof got));
    assert_int_equal(got, 9);
    claret_array_release(out);
    claret_kernel_release(kernel);
    claret_program_release(program);
}

TEST(objects_compile_apart_and_link)
{
    skip_on_early_rusticl("its linker refuses objects of two versions of SPIR-V");
    claret_program_options *apart = PROGRAM_OPTIONS(.compile_only = true);
    claret_program *library = new_program("int twice(int x) { return 2 * x; }", apart);
    claret_program *user = new_program("int twice(int); typedef int whole;\n"
                                       "kernel void answer(global whole *out) { *out = twice(8); }",
                                       apart);
    claret_program *linked;
    claret_kernel *kernel;
    FAILS(CLARET_ERROR_VALUE, "link it first", claret_kernel_create(&kernel, user, NULL, NULL));
    FAILS(CLARET_ERROR_VALUE, "1 to 1024",
          claret_program_link(&linked, (claret_programs){0}, NULL));
    OK(claret_program_link(&linked, CLARET_PROGRAMS(library, user), PROGRAM_OPTIONS(.flags = " ")));
    claret_program *again;
    FAILS(CLARET_ERROR_VALUE, "program 1 is not an object",
          claret_program_link(&again, CLARET_PROGRAMS(library, linked), NULL));
    FAILS(CLARET_ERROR_BUILD, "cannot build",
          claret_program_link(&again, CLARET_PROGRAMS(user), NULL));
    claret_program_release(library);
    claret_program_release(user);
    assert_int_equal(answer_of(linked), 16);
}

TEST(the_librarys_own_source_can_be_had)
{
    string folder = scratch_path("sources");
    IN_NEW_PROCESS(ENV(formatted("CLARET_SOURCE_DIR=%s", folder.text).text));
    claret_array *array = new_ramp(shared_queue(), 100, 0);
    add_to(array, 1);
    assert_ramp(array, 1);
    glob_t found;
    REQUIRE(!glob(formatted("%s/*.cl", folder.text).text, 0, NULL, &found));
    clr_text text = {0};
    OK(clr_file_read(&text, found.gl_pathv[0], MIB));
    assert_holds(text.data, "#define KERNEL_NAME ");
    clr_text_free(&text);
    globfree(&found);
    claret_array_release(array);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defines_and_flags_reach_the_compiler),
        cmocka_unit_test(unknown_parameters_are_refused_unless_arguments_are_trusted),
        cmocka_unit_test(a_program_that_the_caller_built_can_be_wrapped),
        cmocka_unit_test(bad_options_and_files_are_refused_before_a_build),
        cmocka_unit_test(files_build_however_they_were_saved_and_wherever_they_are),
        cmocka_unit_test(a_failed_build_gives_the_callers_files_and_lines_and_the_source),
        cmocka_unit_test(a_log_loses_only_the_drivers_own_noise),
        cmocka_unit_test(a_log_that_ignores_line_directives_is_renumbered),
        cmocka_unit_test(signatures_are_known_through_typedefs_and_warnings_are_kept),
        cmocka_unit_test(signatures_and_warnings_come_back_from_the_cache),
        cmocka_unit_test(an_incomplete_struct_or_a_redefined_float_hides_no_type),
        cmocka_unit_test(a_binary_keeps_signatures_and_warnings),
        cmocka_unit_test(a_binary_is_laid_out_as_documented),
        cmocka_unit_test(a_damaged_binary_never_reaches_the_driver),
        cmocka_unit_test(a_drivers_binary_runs_with_declared_parameters),
        cmocka_unit_test(objects_compile_apart_and_link),
        cmocka_unit_test(the_librarys_own_source_can_be_had),
    };
    return RUN_TESTS(tests, argc, argv);
}
