/* Finding and choosing devices, mostly on a made-up machine. */
#include "driver/loader_lists.h"
#include "support/support.h"

typedef struct fake_platform {
    const char *name; /* NULL: every query fails */
} fake_platform;

typedef struct fake_device {
    int platform;
    const char *name, *vendor;
    cl_device_type type;
    cl_uint units;
    bool unified, unavailable;
} fake_device;

static fake_platform platforms[] = {{"Portable"}, {NULL}, {"Empty"}, {"Acme Graphics"}};
static fake_device devices[] = {
    {0, "Many Cores  ", "Chipco", CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT, 512, true, false},
    {0, NULL, NULL, CL_DEVICE_TYPE_GPU, 999, false, false},
    {0, "Gate Array", "Chipco", CL_DEVICE_TYPE_ACCELERATOR, 999, false, false},
    {3, "Built In", "Acme", CL_DEVICE_TYPE_GPU, 256, true, false},
    {3, "Card 1060", "Acme", CL_DEVICE_TYPE_GPU, 10, false, false},
    {3, "Card 4090", "Acme", CL_DEVICE_TYPE_GPU, 128, false, false},
    {3, "Card Asleep", "Acme", CL_DEVICE_TYPE_GPU, 999, false, true},
};

static cl_int give_string(const char *text, size_t size, void *value, size_t *needed)
{
    if (!text) return CL_OUT_OF_RESOURCES;
    if (needed) *needed = strlen(text) + 1;
    if (value) snprintf(value, size, "%s", text);
    return CL_SUCCESS;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    for (*count = 0; *count < CLR_MIN(room, CLR_COUNT(platforms)); ++*count)
        ids[*count] = (cl_platform_id)&platforms[*count];
    return CL_SUCCESS;
}

static cl_int describe_platform(cl_platform_id id, cl_uint key, size_t size, void *value,
                                size_t *needed)
{
    return give_string(key == CL_PLATFORM_NAME ? ((fake_platform *)id)->name : "", size, value,
                       needed);
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *ids, cl_uint *count)
{
    *count = 0;
    for (size_t i = 0; i < CLR_COUNT(devices) && *count < room; i++)
        if (&platforms[devices[i].platform] == (fake_platform *)platform && devices[i].type & type)
            ids[(*count)++] = (cl_device_id)&devices[i];
    return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int describe_device(cl_device_id id, cl_uint key, size_t size, void *value,
                              size_t *needed)
{
    const fake_device *device = (const fake_device *)id;
    uint64_t number = 1;
    switch (key) {
    case CL_DEVICE_NAME: return give_string(device->name, size, value, needed);
    case CL_DEVICE_VENDOR: return give_string(device->vendor, size, value, needed);
    case CL_DEVICE_EXTENSIONS:
        return give_string("cl_khr_fp64_not cl_khr_fp16", size, value, needed);
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION:
    case CL_DEVICE_OPENCL_C_VERSION: return give_string("1.2", size, value, needed);
    case CL_DEVICE_SVM_CAPABILITIES: return CL_INVALID_VALUE;
    case CL_DEVICE_TYPE: number = device->type; break;
    case CL_DEVICE_MAX_COMPUTE_UNITS: number = device->units; break;
    case CL_DEVICE_HOST_UNIFIED_MEMORY: number = device->unified; break;
    case CL_DEVICE_AVAILABLE: number = !device->unavailable; break;
    default: break;
    }
    memset(value, 0, size);
    memcpy(value, &number, CLR_MIN(size, sizeof number));
    return CL_SUCCESS;
}

static void use_fake_machine(void)
{
    unsetenv("CLARET_DEVICE");
    OK(clr_opencl_load());
    clr_cl.GetPlatformIDs = list_platforms;
    clr_cl.GetPlatformInfo = describe_platform;
    clr_cl.GetDeviceIDs = list_devices;
    clr_cl.GetDeviceInfo = describe_device;
}

static const claret_device *find(const char *spec)
{
    const claret_device *device;
    OK(claret_device_find(&device, spec));
    return device;
}

static const char *name_of(const char *spec)
{
    return claret_device_describe(find(spec))->name;
}

TEST(broken_drivers_do_not_hide_the_others)
{
    IN_NEW_PROCESS(NULL);
    use_fake_machine();
    size_t count;
    OK(claret_platform_count(&count));
    assert_int_equal(count, 3);
    OK(claret_device_count(&count));
    assert_int_equal(count, 6);
    assert_string_equal(claret_error_message(), "");

    const claret_device *device;
    OK(claret_device_get(&device, 3));
    const claret_device_info *info = claret_device_describe(device);
    assert_string_equal(info->name, "Card 1060");
    assert_int_equal(info->index_in_platform, 1);
    assert_int_equal(info->platform->index, 2);
    assert_int_equal(info->platform->device_count, 4);
    assert_true(info->fp16 && !info->fp64 && !info->shared_virtual_memory && !info->host_memory);
    FAILS(CLARET_ERROR_INDEX, "has 6", claret_device_get(&device, 6));
    const claret_platform_info *platform;
    FAILS(CLARET_ERROR_INDEX, "has 3", claret_platform_get(&platform, 3));
}

TEST(specs_choose_the_best_match)
{
    IN_NEW_PROCESS(NULL);
    use_fake_machine();
    static const char *const choices[][2] = {
        {NULL, "Card 4090"},      {"", "Card 4090"},          {"GPU", "Card 4090"},
        {"cpu", "Many Cores"},    {" cpu ", "Many Cores"},    {"accelerator", "Gate Array"},
        {"0", "Many Cores"},      {"2", "Built In"},          {"2:1", "Card 1060"},
        {"gpu:0", "Built In"},    {"card:1", "Card 4090"},    {"1060", "Card 1060"},
        {"chipco", "Gate Array"}, {"portable", "Gate Array"}, {"acme GRAPHICS", "Card 4090"},
    };
    for (size_t i = 0; i < CLR_COUNT(choices); i++)
        assert_string_equal(name_of(choices[i][0]), choices[i][1]);
}

TEST(a_spec_that_matches_nothing_lists_the_devices)
{
    IN_NEW_PROCESS(NULL);
    use_fake_machine();
    static const char *const specs[] = {"6", "1:0", "gpu:4", "-1", "tpu", "99999999999999999999"};
    const claret_device *device;
    for (size_t i = 0; i < CLR_COUNT(specs); i++)
        FAILS(CLARET_ERROR_NO_DEVICE, "4: Card 4090 (gpu", claret_device_find(&device, specs[i]));
    FAILS(CLARET_ERROR_NO_DEVICE, "Card Asleep is unavailable", claret_device_find(&device, "5"));
    assert_null(device);
}

TEST(the_environment_chooses_when_the_caller_does_not)
{
    IN_NEW_PROCESS(NULL);
    use_fake_machine();
    setenv("CLARET_DEVICE", "cpu", 1);
    assert_string_equal(name_of(NULL), "Many Cores");
    assert_string_equal(name_of("gpu"), "Card 4090");
    setenv("CLARET_DEVICE", "tpu", 1);
    claret_queue *queue;
    FAILS(CLARET_ERROR_NO_DEVICE, "CLARET_DEVICE", claret_queue_open(&queue, NULL));
}

TEST(a_context_stays_within_one_platform)
{
    IN_NEW_PROCESS(NULL);
    use_fake_machine();
    const claret_device *both[] = {find("cpu"), find("gpu")};
    claret_context *context;
    FAILS(CLARET_ERROR_VALUE, "different platforms", claret_context_create(&context, both, 2));
    FAILS(CLARET_ERROR_VALUE, "not 0", claret_context_create(&context, both, 0));
}

static void check_advice(const char *cause)
{
    size_t count = 1;
    OK(claret_device_count(&count));
    assert_int_equal(count, 0);
    assert_string_equal(claret_error_message(), "");
    claret_queue *queue;
    FAILS(CLARET_ERROR_NO_DEVICE, cause, claret_queue_open(&queue, NULL));
    assert_non_null(strstr(claret_error_message(), "apt install"));
}

TEST(without_the_library_the_error_says_what_to_install)
{
    IN_NEW_PROCESS(ENV("CLARET_OPENCL_LIBRARY=libAbsent.so"));
    check_advice("libAbsent.so");
}

TEST(a_library_that_is_not_opencl_is_refused)
{
    IN_NEW_PROCESS(ENV("CLARET_OPENCL_LIBRARY=libm.so.6"));
    check_advice("it lacks cl");
}

TEST(without_a_platform_the_error_says_what_to_install)
{
    write_file(scratch_path("vendors/nothing").text, "");
    IN_NEW_PROCESS(ENV(formatted("OCL_ICD_VENDORS=%s", scratch_path("vendors/").text).text,
                       "OCL_ICD_FILENAMES"));
    check_advice("no OpenCL device");
}

static cl_int (*real_describe)(cl_device_id, cl_uint, size_t, void *, size_t *);

static cl_int describe_without_fp64(cl_device_id id, cl_uint key, size_t size, void *value,
                                    size_t *needed)
{
    if (key == CL_DEVICE_EXTENSIONS) return give_string("", size, value, needed);
    return real_describe(id, key, size, value, needed);
}

TEST(without_fp64_doubles_are_stored_but_not_computed)
{
    IN_NEW_PROCESS(NULL);
    OK(clr_opencl_load());
    real_describe = clr_cl.GetDeviceInfo;
    clr_cl.GetDeviceInfo = describe_without_fp64;
    double doubles[] = {0.1, 0.2}, back[2];
    claret_array *d, *f, *result;
    OK(claret_upload(&d, shared_queue(), CLARET_F64, CLARET_SHAPE(2), doubles));
    OK(claret_upload(&f, shared_queue(), CLARET_F32, CLARET_SHAPE(2), (float[]){1, 2}));
    claret_args args = CLARET_ARGS(CLARET_ARG("d", d), CLARET_ARG("f", f));
    FAILS(CLARET_ERROR_UNSUPPORTED, "float64", claret_eval(&result, NULL, "d + 1", args));
    FAILS(CLARET_ERROR_UNSUPPORTED, "float64", claret_eval(&result, NULL, "sum(d)", args));

    claret_array *reversed = evaluate(NULL, "d[::-1]", args);
    OK(claret_download(reversed, back, sizeof back));
    assert_true(back[0] == 0.2 && back[1] == 0.1);
    float mean;
    result = evaluate(NULL, "mean(f * 0.5)", args);
    OK(claret_download(result, &mean, sizeof mean));
    assert_true(mean == 0.75F);
    RELEASE(d, f, reversed, result);
}

TEST(this_machine_prefers_a_gpu_wherever_it_is_listed)
{
    IN_NEW_PROCESS(ENV("CLARET_DEVICE"));
    const claret_device *best = find(NULL), *device, *wrapped;
    size_t count;
    OK(claret_device_count(&count));
    for (size_t i = 0; i < count; i++) {
        OK(claret_device_get(&device, i));
        const claret_device_info *info = claret_device_describe(device);
        assert_true(*info->name && info->compute_units && info->max_allocation);
        assert_true(!info->usable || info->type >= claret_device_describe(best)->type);
        OK(claret_device_wrap(&wrapped, claret_device_cl(device)));
        assert_ptr_equal(wrapped, device);
    }
}

TEST(the_loaders_lists_stay_whole_for_child_processes)
{
    IN_NEW_PROCESS(ENV("OCL_ICD_FILENAMES=no-first.so:no-second.so:no-third.so"));
    const char *whole = "no-first.so:no-second.so:no-third.so";
    size_t count;
    OK(claret_device_count(&count));
    assert_string_equal(getenv("OCL_ICD_FILENAMES"), whole);

    /* What Khronos's loader does, for machines that have another. */
    clr_loader_lists lists = clr_loader_lists_note();
    char *rest = getenv("OCL_ICD_FILENAMES");
    while (strsep(&rest, ":")) {}
    assert_string_equal(getenv("OCL_ICD_FILENAMES"), "no-first.so");
    clr_loader_lists_rejoin(&lists);
    assert_string_equal(getenv("OCL_ICD_FILENAMES"), whole);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_drivers_do_not_hide_the_others),
        cmocka_unit_test(specs_choose_the_best_match),
        cmocka_unit_test(a_spec_that_matches_nothing_lists_the_devices),
        cmocka_unit_test(the_environment_chooses_when_the_caller_does_not),
        cmocka_unit_test(a_context_stays_within_one_platform),
        cmocka_unit_test(without_the_library_the_error_says_what_to_install),
        cmocka_unit_test(a_library_that_is_not_opencl_is_refused),
        cmocka_unit_test(without_a_platform_the_error_says_what_to_install),
        cmocka_unit_test(the_loaders_lists_stay_whole_for_child_processes),
        cmocka_unit_test(without_fp64_doubles_are_stored_but_not_computed),
        cmocka_unit_test(this_machine_prefers_a_gpu_wherever_it_is_listed),
    };
    return RUN_TESTS(tests, argc, argv);
}
