/* Built-in, stored and overriding values of the tuning parameters. */
#include "support/support.h"

#include "base/file.h"
#include "patterns/tuning/defaults.h"
#include "patterns/tuning/file.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Tuning is first read through this, so no test touches the user's own file. */
static const claret_device *device(void)
{
    if (!child_role()) setenv("CLARET_CACHE_DIR", scratch_path("tuning").text, 1);
    return claret_queue_device(shared_queue());
}

static claret_tuning_info described(void)
{
    claret_tuning_info info = {.size = sizeof info};
    OK(claret_tuning_get_info(&info, device()));
    return info;
}

static claret_tuning_parameter parameter(const char *name)
{
    claret_tuning_parameter got = {.size = sizeof got};
    OK(claret_tuning_get(&got, device(), name));
    return got;
}

static clr_tuning in_force(void)
{
    clr_tuning tuning;
    OK(clr_tuning_for(&tuning, shared_queue(), CLR_PATTERN_MAP));
    return tuning;
}

static clr_tuning defaults(const clr_tuning_preset *presets, const char *vendor, const char *name,
                           bool ptx)
{
    clr_tuning tuning = {.gpu_shape = true, .inline_ptx = ptx, .looks_back = ptx};
    clr_tuning_set_defaults(&tuning, presets,
                            &(claret_device_info){.vendor = vendor, .name = name});
    return tuning;
}

TEST(defaults_fall_back_from_device_to_vendor_to_class)
{
    const clr_tuning_preset presets[] = {
        {"Acme", "Z9", "gpu", "tile=16"}, {"Acme", "", "gpu", "tile=32,map_packs=4"}, {0}};
    clr_tuning own = defaults(presets, "Acme Ltd", "The Z9", false);
    clr_tuning sibling = defaults(presets, "Acme Ltd", "The Z8", false);
    clr_tuning stranger = defaults(presets, "Zenith", "The Z9", false);
    assert_true(own.tile == 16 && own.map_packs == 4 && own.map_group == 256);
    assert_true(sibling.tile == 32 && sibling.map_packs == 4);
    assert_true(stranger.tile == 64 && stranger.map_packs == 1);
}

TEST(only_nvidia_with_ptx_gets_large_groups)
{
    char complaint[256];
    for (const clr_tuning_preset *preset = clr_tuning_presets; preset->vendor; preset++)
        if (!clr_settings_apply(&(clr_tuning){0}, clr_tuning_settings, preset->values, "a preset",
                                complaint, sizeof complaint))
            FAIL("%s", complaint);
    assert_int_equal(
        defaults(clr_tuning_presets, "NVIDIA Corporation", "NVIDIA H100", true).scan_group, 512);
    const clr_tuning others[] = {
        defaults(clr_tuning_presets, "NVIDIA Corporation", "GTX 1080", false),
        defaults(clr_tuning_presets, "Advanced Micro Devices", "gfx1100", false)};
    for (size_t i = 0; i < CLR_COUNT(others); i++)
        for (const clr_setting *setting = clr_tuning_settings; setting->name; setting++) {
            int value = clr_setting_of(&others[i], setting);
            assert_true(clr_setting_allows(setting, value));
            if (strstr(setting->name, "_group")) assert_in_range(value, 32, 256);
        }
}

TEST(bad_names_and_values_are_refused)
{
    FAILS(CLARET_ERROR_VALUE, "\"tiles\"", claret_tuning_set(device(), "tiles", 32));
    FAILS(CLARET_ERROR_VALUE, "a power of two", claret_tuning_set(device(), "tile", 48));
    FAILS(CLARET_ERROR_VALUE, "from 32 to 1024", claret_tuning_set(device(), "scan_group", 16));
    FAILS(CLARET_ERROR_VALUE, "a multiple of 32", claret_tuning_set(device(), "sort_group", 100));
    FAILS(CLARET_ERROR_VALUE, "cannot be -4", claret_tuning_set(device(), "sort_items", -4));
    FAILS(CLARET_ERROR_VALUE, "NULL", claret_tuning_set(NULL, "tile", 32));
    FAILS(CLARET_ERROR_VALUE, "NULL", claret_tuning_set(device(), NULL, 32));
    assert_null(claret_tuning_name(SIZE_MAX));
}

TEST(saved_values_reach_a_later_process_unless_overridden)
{
    if (child_role()) {
        bool overridden = strcmp(child_role(), "overridden") == 0;
        assert_true(described().stored && !described().problem);
        assert_int_equal(in_force().sort_window, 7);
        assert_int_equal(in_force().busy_groups,
                         (overridden ? 4 : 2) * claret_device_describe(device())->compute_units);
        assert_int_equal(parameter("groups_per_unit").overridden, overridden);
        OK(claret_tuning_save(device())); /* which leaves out the override */
        return;
    }
    assert_false(described().stored);
    OK(claret_tuning_set(device(), "sort_window", 7));
    OK(claret_tuning_set(device(), "groups_per_unit", 2));
    assert_int_equal(in_force().sort_window, 7);
    OK(claret_tuning_save(device()));
    run_child(__func__, "overridden", ENV("CLARET_TUNE=groups_per_unit=4"));
    run_child(__func__, "plain", NULL);
    OK(claret_tuning_reset(device()));
    assert_int_equal(in_force().sort_window, parameter("sort_window").built_in);
    assert_int_equal(access(described().path, F_OK), -1);
}

static string heading(const char *version)
{
    const claret_device_info *info = claret_device_describe(device());
    return formatted("claret tuning %s\ndevice %s\ndriver %s\nshape %s\n", version, info->name,
                     info->driver_version, described().shape);
}

TEST(the_format_is_as_documented)
{
    OK(claret_tuning_set(device(), "sort_window", 7));
    OK(claret_tuning_set(device(), "tile", 16));
    OK(claret_tuning_set(device(), "tile", 0));
    OK(claret_tuning_save(device()));
    clr_text text = {0};
    OK(clr_file_read(&text, described().path, MIB));
    assert_string_equal(clr_text_string(&text),
                        formatted("%ssort_window=7\nend\n", heading("1").text).text);
    clr_text_free(&text);
    OK(claret_tuning_reset(device()));
}

static void assert_refused(const char *words)
{
    clr_tuning tuning = in_force();
    bool found;
    FAILS(CLARET_ERROR_VALUE, words,
          clr_tuning_file_read(&tuning, &found, described().path, device()));
    assert_false(found);
    assert_int_equal(tuning.sort_window, in_force().sort_window);
}

TEST(no_part_of_a_damaged_file_is_used)
{
    const char *path = described().path;
    string good = formatted("%ssort_window=17\nend\n", heading("1").text);
    for (int length = 0; good.text[length]; length++) {
        write_file(path, formatted("%.*s", length, good.text).text);
        assert_refused(length < (int)strlen("claret tuning ") ? "not a tuning file" : "cut short");
    }
    const char *const lines[] = {
        "tile=48", "tile=99999999999999999999", "tile=-1", "tile=", "tile", "speed=3", "tile=32 ",
        "end"};
    for (size_t i = 0; i < CLR_COUNT(lines); i++) {
        write_file(path,
                   formatted("%ssort_window=17\n%s\nend\n", heading("1").text, lines[i]).text);
        assert_refused(lines[i]);
    }
    write_file(path, formatted("%send\n", heading("12").text).text);
    assert_refused("not version 1");
    write_file(path, "claret tuning 1\ndevice Abacus\ndriver 1\nshape cpu\nend\n");
    assert_refused("another device");
    REQUIRE(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    assert_refused("not a regular file");
    OK(claret_tuning_reset(device()));
}

TEST(a_damaged_file_is_reported_and_ignored)
{
    if (!child_role()) {
        write_file(described().path, formatted("%ssort_window=17\n", heading("1").text).text);
        run_child(__func__, "reader", NULL);
        OK(claret_tuning_reset(device()));
        return;
    }
    assert_int_equal(in_force().sort_window, parameter("sort_window").built_in);
    assert_false(described().stored);
    assert_string_equal(described().problem,
                        formatted("%s: it is cut short", described().path).text);
    OK(claret_tuning_save(device()));
    assert_true(described().stored && !described().problem);
}

TEST(without_a_folder_values_can_be_set_but_not_saved)
{
    IN_NEW_PROCESS(NULL);
    unsetenv("CLARET_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    shared_queue(); /* a driver may need a home */
    unsetenv("HOME");
    assert_true(!*described().path && !described().problem);
    OK(claret_tuning_set(device(), "tile", 16));
    FAILS(CLARET_ERROR_IO, "set CLARET_CACHE_DIR", claret_tuning_save(device()));
    OK(claret_tuning_reset(device()));
}

/* A limit on the size of files stands for a full disk. */
TEST(a_failed_save_leaves_the_old_file)
{
    OK(claret_tuning_set(device(), "tile", 16));
    OK(claret_tuning_save(device()));
    OK(claret_tuning_set(device(), "tile", 8));
    struct rlimit usual;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, usual.rlim_max}) == 0);
    claret_status status = claret_tuning_save(device());
    REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    FAILS(CLARET_ERROR_IO, "File too large", status);
    clr_text text = {0};
    OK(clr_file_read(&text, described().path, MIB));
    assert_non_null(strstr(text.data, "tile=16\nend\n"));
    clr_text_free(&text);
    OK(claret_tuning_reset(device()));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_fall_back_from_device_to_vendor_to_class),
        cmocka_unit_test(only_nvidia_with_ptx_gets_large_groups),
        cmocka_unit_test(bad_names_and_values_are_refused),
        cmocka_unit_test(saved_values_reach_a_later_process_unless_overridden),
        cmocka_unit_test(the_format_is_as_documented),
        cmocka_unit_test(no_part_of_a_damaged_file_is_used),
        cmocka_unit_test(a_damaged_file_is_reported_and_ignored),
        cmocka_unit_test(a_failed_save_leaves_the_old_file),
        cmocka_unit_test(without_a_folder_values_can_be_set_but_not_saved),
    };
    return RUN_TESTS(tests, argc, argv);
}
