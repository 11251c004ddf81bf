/* One source, written with `real`, in several precisions. */
#include "support/kernels.h"

#include "kernel/translation_unit.h"
#include "runtime/device.h"

#include <math.h>

static const char source[] =
    "kernel void facts(global real *out, real a, real2 pair)\n"
    "{\n"
    "    out[0] = sizeof(0.1) * 8 == REAL_BITS && sizeof(M_PI) == sizeof(real);\n"
    "    out[1] = TENTH; out[2] = M_PI; out[3] = a * a; out[4] = pair.y;\n"
    "    out[5] = (real)(a + 1.) - 1. == a;\n"
    "}\n";

static claret_model *new_model(void)
{
    claret_model *model;
    OK(claret_model_from_text(&model, source,
                              PROGRAM_OPTIONS(.defines = CLARET_STRINGS("TENTH=1e-1"))));
    return model;
}

static const claret_device_info *device(void)
{
    return claret_device_describe(claret_queue_device(shared_queue()));
}

static double rounded(double value, claret_dtype real)
{
    if (real == CLARET_F16) return claret_half_to_double(claret_half_from_double(value));
    return real == CLARET_F32 ? (float)value : value;
}

static void check_facts(claret_program *program, claret_dtype real)
{
    claret_kernel *kernel = new_kernel(program, NULL);
    assert_int_equal(claret_kernel_parameter(kernel, 0)->dtype, real);
    union {
        uint16_t halves[6];
        float floats[6];
        double doubles[6];
    } got = {.doubles = {0}};
    claret_array *out = new_array(real, 6, &got);
    double a = rounded(0.3, real);
    OK(claret_launch(kernel, shared_queue(),
                     ARGS(NEXT(out), NEXT(0.3), NEXT(claret_value_complex(1, 0.7))),
                     LAUNCH_OPTIONS(.global = CLARET_SHAPE(1))));
    OK(claret_download(out, &got, claret_array_bytes(out)));
    const double wanted[] = {1, 0.1, M_PI, a * a, 0.7, rounded(a + 1, real) - 1 == a};
    for (size_t i = 0; i < CLR_COUNT(wanted); i++) {
        double value = real == CLARET_F16   ? claret_half_to_double(got.halves[i])
                       : real == CLARET_F32 ? got.floats[i]
                                            : got.doubles[i];
        if (value != rounded(wanted[i], real)) FAIL("out[%zu] is %.17g", i, value);
    }
    claret_array_release(out);
    claret_kernel_release(kernel);
    claret_program_release(program);
}

TEST(a_model_is_built_when_asked_and_once_for_each_precision)
{
    if (!device()->fp64) skip_because("the device has no float64");
    uint64_t before = programs_built();
    claret_model *model = new_model();
    assert_int_equal(programs_built(), before);
    claret_program *single, *twice, *again;
    OK(claret_model_program(&single, model, shared_queue(), CLARET_F32));
    OK(claret_model_program(&twice, model, shared_queue(), CLARET_F64));
    before = programs_built();
    OK(claret_model_program(&again, model, shared_queue(), CLARET_F32));
    assert_ptr_equal(again, single);
    claret_program_release(again);
    claret_model_release(model);
    check_facts(single, CLARET_F32);
    check_facts(twice, CLARET_F64);
    check_facts(new_program(source, PROGRAM_OPTIONS(.real = CLARET_F64,
                                                    .defines = CLARET_STRINGS("TENTH=1e-1"))),
                CLARET_F64);
    assert_int_equal(programs_built(), before);
}

TEST(a_model_computes_in_float16)
{
    claret_model *model = new_model();
    claret_program *program;
    claret_status status = claret_model_program(&program, model, shared_queue(), CLARET_F16);
    claret_model_release(model);
    if (status == CLARET_ERROR_UNSUPPORTED && !device()->fp16) skip_because(claret_error_message());
    OK(status);
    check_facts(program, CLARET_F16);
}

/* The source for a made-up device. */
static claret_status rewrite(string *out, const char *text, claret_dtype real, bool has_all)
{
    claret_device fake = {.capabilities.info = {.name = "Toy", .fp16 = has_all, .fp64 = has_all}};
    clr_translation_unit plain, unit;
    OK(clr_translation_unit_read(&plain, text, NULL, &(claret_program_options){0}));
    claret_status status = clr_translation_unit_in_precision(&unit, &plain, &fake, real);
    *out = formatted("%s", clr_text_string(&unit.text));
    clr_translation_unit_free(&plain);
    clr_translation_unit_free(&unit);
    return status;
}

TEST(only_float_literals_without_a_suffix_change)
{
    string out;
    OK(rewrite(&out, "1.5 .5 5. 1e3 1E-3 2.e+1 0x1.8p1 0X1P-2 a-1.0*b (0.5)", CLARET_F32, true));
    assert_holds(out.text, "1.5f .5f 5.f 1e3f 1E-3f 2.e+1f 0x1.8p1f 0X1P-2f a-1.0f*b (0.5f)");
    const char *kept = "1 0x1e5 0xE 10UL 1.5f 2.5h 1e3F v.s0 v2.s1e0 a1e5 \"1.5\" '.' \"\\\"2.5\" "
                       "/* 1.5 */ // 2.5 it's";
    OK(rewrite(&out, formatted("%s\n3.5", kept).text, CLARET_F16, true));
    assert_holds(out.text, formatted("%s\n3.5h", kept).text);
    OK(rewrite(&out, "x = 1.5;", CLARET_F64, true));
    assert_holds(out.text, "x = 1.5;");
    assert_holds(out.text, "#define REAL_EPSILON DBL_EPSILON\n");
}

TEST(a_missing_precision_is_named)
{
    string out;
    FAILS(CLARET_ERROR_UNSUPPORTED, "Toy does not compute in float64",
          rewrite(&out, "", CLARET_F64, false));
    FAILS(CLARET_ERROR_UNSUPPORTED, "Toy does not compute in float16",
          rewrite(&out, "", CLARET_F16, false));
    FAILS(CLARET_ERROR_TYPE, "not int32", rewrite(&out, "", CLARET_I32, true));
    claret_model *model;
    FAILS(CLARET_ERROR_VALUE, "claret_model_program",
          claret_model_from_text(&model, "", PROGRAM_OPTIONS(.real = CLARET_F32)));
    FAILS(CLARET_ERROR_IO, "absent.cl",
          claret_model_from_file(&model, scratch_path("absent.cl").text, NULL));
}

TEST(the_best_device_with_a_precision_is_found)
{
    IN_NEW_PROCESS(ENV("CLARET_DEVICE", "POCL_DEVICES=basic pthread"));
    const claret_device *best, *found;
    OK(claret_device_find(&best, NULL));
    OK(claret_device_find_for(&found, NULL, CLARET_F32));
    assert_ptr_equal(found, best);

    /* Takes float64 from one device after another. */
    while (!claret_device_find_for(&found, NULL, CLARET_F64)) {
        claret_device_info *info = (claret_device_info *)claret_device_describe(found);
        REQUIRE(info->fp64);
        info->fp64 = false;
    }
    assert_holds(claret_error_message(), "no device with float64");
    size_t count;
    OK(claret_device_count(&count));
    for (size_t i = 0; i < count; i++) {
        OK(claret_device_get(&found, i));
        assert_false(claret_device_describe(found)->fp64);
    }
    FAILS(CLARET_ERROR_TYPE, "not int8", claret_device_find_for(&found, NULL, CLARET_I8));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_is_built_when_asked_and_once_for_each_precision),
        cmocka_unit_test(a_model_computes_in_float16),
        cmocka_unit_test(only_float_literals_without_a_suffix_change),
        cmocka_unit_test(a_missing_precision_is_named),
        cmocka_unit_test(the_best_device_with_a_precision_is_found),
    };
    return RUN_TESTS(tests, argc, argv);
}
