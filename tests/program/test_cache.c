/* Building programs: includes, logs, and the cache on disk. */
#include "support/support.h"

#include "base/file.h"
#include "program/disk_cache.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define ANSWER(value) "kernel void answer(global int *out) { *out = " value "; }\n"

static void use_cache(const char *name)
{
    setenv("CLARET_CACHE_DIR", scratch_path(name).text, 1);
    unsetenv("CLARET_CACHE_MB");
}

static clr_source source_of(const char *text, const char *options)
{
    return (clr_source){.text = text, .path = "main.cl", .options = options};
}

/* Checks the kernel's answer, and says whether it took a compilation. */
static bool compiles(clr_source source, int32_t wanted)
{
    uint64_t before = cache_info().compiled;
    int32_t got = 0;
    OK(run_source(&got, 1, shared_queue(), &source));
    assert_int_equal(got, wanted);
    return cache_info().compiled > before;
}

static bool compiles_the_usual(void)
{
    return compiles(source_of(ANSWER("VALUE"), "-DVALUE=1"), 1);
}

static string only_entry(void)
{
    glob_t found;
    REQUIRE(!glob(formatted("%s/*", cache_info().folder).text, 0, NULL, &found));
    assert_int_equal(found.gl_pathc, 1);
    string path = formatted("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

TEST(a_warm_process_compiles_nothing)
{
    if (!child_role()) {
        use_cache("warm");
        run_child(__func__, "cold", NULL);
        run_child(__func__, "warm", NULL);
        return;
    }
    claret_array *array = new_ramp(shared_queue(), 100, 0);
    add_to(array, 1);
    assert_ramp(array, 1);
    bool cold = strcmp(child_role(), "cold") == 0;
    assert_int_equal(cache_info().compiled, cold);
    assert_int_equal(cache_info().loaded, !cold);
    claret_array_release(array);
}

TEST(a_damaged_entry_is_rebuilt_and_replaced)
{
    use_cache("damaged");
    assert_true(compiles_the_usual());
    string entry = only_entry();
    off_t half = (off_t)cache_info().bytes / 2;
    REQUIRE(truncate(entry.text, half) == 0);
    assert_true(compiles_the_usual());
    int file = open(entry.text, O_WRONLY);
    REQUIRE(pwrite(file, "damage", 6, half) == 6 && close(file) == 0);
    assert_true(compiles_the_usual());
    REQUIRE(unlink(entry.text) == 0 && mkfifo(entry.text, 0600) == 0);
    assert_true(compiles_the_usual());
    assert_false(compiles_the_usual());
    assert_string_equal(only_entry().text, entry.text);
}

static void store(uint64_t key, size_t bytes)
{
    static const char filler[MIB];
    clr_disk_cache_store(&(clr_cache_entry){{{filler, bytes}, {"log", 3}}}, NULL,
                         (clr_hash){key, 0});
}

static bool load(uint64_t key)
{
    clr_text storage = {0};
    clr_cache_entry entry;
    bool found = clr_disk_cache_load(&entry, &storage, NULL, (clr_hash){key, 0});
    clr_text_free(&storage);
    return found;
}

TEST(any_changed_byte_or_length_is_noticed)
{
    use_cache("bytes");
    store(1, 100);
    clr_text file = {0};
    OK(clr_file_read(&file, only_entry().text, MIB));
    clr_cache_entry entry;
    clr_bytes whole = {file.data, file.length};
    clr_hash key = {1, 0};
    for (size_t i = 0; i <= file.length + 1; i++)
        assert_int_equal(clr_cache_entry_parse(&entry, (clr_bytes){file.data, i}, key),
                         i == file.length);
    for (size_t i = 0; i < file.length; i++) {
        file.data[i] ^= 0x40;
        assert_false(clr_cache_entry_parse(&entry, whole, key));
        file.data[i] ^= 0x40;
    }
    assert_false(clr_cache_entry_parse(&entry, whole, (clr_hash){2, 0}));
    clr_text_free(&file);
}

TEST(an_unwritable_home_stops_nothing)
{
    /* The folder would lie inside a file, so not even root can write there. */
    IN_NEW_PROCESS(ENV("HOME=/dev/null/home", "XDG_CACHE_HOME", "CLARET_CACHE_DIR",
                       "CLARET_CACHE_MB", "POCL_CACHE_DIR",
                       formatted("TMPDIR=%s", scratch_path("").text).text));
    assert_true(compiles_the_usual());
    assert_true(compiles_the_usual());
    assert_int_equal(cache_info().entries, 0);
    assert_string_equal(claret_error_message(), "");
}

TEST(the_cache_keeps_within_its_limit_and_keeps_what_is_used)
{
    use_cache("bounded");
    setenv("CLARET_CACHE_MB", "1", 1);
    string other = scratch_path("bounded/notes.txt");
    write_file(other.text, "not the cache's");
    for (uint64_t key = 0; key < 40; key++) {
        store(key, 50 * KIB);
        assert_true(load(0));
        assert_in_range(cache_info().bytes, 1, MIB);
        usleep(2000); /* file times are coarse */
    }
    assert_true(load(39) && !load(1));
    store(99, MIB);
    assert_true(load(39) && !load(99));
    OK(claret_cache_clear());
    assert_string_equal(only_entry().text, other.text);
}

TEST(the_environment_places_the_cache_or_turns_it_off)
{
    use_cache("off");
    IN_NEW_PROCESS(NULL);
    setenv("CLARET_CACHE_MB", "0", 1);
    assert_true(compiles_the_usual());
    assert_int_equal(access(scratch_path("off").text, F_OK), -1);
    setenv("CLARET_CACHE_DIR", "", 1);
    setenv("XDG_CACHE_HOME", "/dev/null/xdg", 1);
    setenv("HOME", "/dev/null/home", 1);
    assert_string_equal(cache_info().folder, "/dev/null/xdg/claret");
    unsetenv("XDG_CACHE_HOME");
    assert_string_equal(cache_info().folder, "/dev/null/home/.cache/claret");
    unsetenv("HOME");
    assert_string_equal(cache_info().folder, "");
}

TEST(the_key_covers_options_and_the_compilers_environment)
{
    use_cache("options");
    assert_true(compiles_the_usual());
    assert_true(compiles(source_of(ANSWER("VALUE"), "-DVALUE=2"), 2));
    assert_false(compiles_the_usual());
    setenv("POCL_A_SETTING", "1", 1);
    assert_true(compiles_the_usual());
    unsetenv("POCL_A_SETTING");
}

TEST(the_key_covers_files_included_from_a_folder_with_spaces)
{
    use_cache("includes");
    string folder = scratch_path("my \"own\" headers");
    string inner = formatted("%s/deeper/inner.h", folder.text);
    write_file(formatted("%s/deeper/outer.h", folder.text).text,
               "#pragma once\n#include \"inner.h\"\nint value(void) { return VALUE; }");
    write_file(inner.text, "#pragma once\n#include \"outer.h\"\n#define VALUE 5\n");
    clr_source source = source_of("#include <deeper/outer.h>\n"
                                  " # include /* again */ \"deeper/outer.h\"\n"
                                  "#if 0\n#include <absent.h>\n#endif\n" ANSWER("value()"),
                                  "");
    source.includes = (clr_includes){.folders = (const char *[]){folder.text}, .folder_count = 1};
    assert_true(compiles(source, 5));
    assert_false(compiles(source, 5));
    write_file(inner.text, "#define VALUE 6\n");
    assert_true(compiles(source, 6));
}

TEST(a_file_that_only_the_compiler_finds_is_never_stale)
{
    use_cache("hidden");
    string header = scratch_path("headers/value.h");
    string option = formatted("-I %s", scratch_path("headers").text);
    clr_source by_option = source_of("#include <value.h>\n" ANSWER("VALUE"), option.text);
    clr_source by_macro =
        source_of("#define NAME <value.h>\n#include NAME\n" ANSWER("VALUE"), option.text);
    write_file(header.text, "#define VALUE 7\n");
    assert_true(compiles(by_option, 7) && compiles(by_macro, 7));
    assert_int_equal(cache_info().entries, 0);
}

/* On the CPU device, since some compilers ignore #line in their messages. */
TEST(errors_give_the_users_files_and_lines)
{
    string folder = scratch_path("lines");
    write_file(scratch_path("lines/good.h").text, "/* one\n two */\n#define A \\\n 1\n");
    write_file(scratch_path("lines/bad.h").text,
               "#include \"good.h\"\nconstant int x = in_header;");
    clr_source source = source_of("#include <bad.h>\n#if 0\n#include <good.h>\n#endif\n"
                                  "/*\n#include <bad.h>\n*/\n" ANSWER("in_main"),
                                  "");
    source.includes = (clr_includes){.folders = (const char *[]){folder.text}, .folder_count = 1};
    int32_t unused;
    claret_queue *queue = new_cpu_queue();
    FAILS(CLARET_ERROR_BUILD, "in_header", run_source(&unused, 1, queue, &source));
    claret_queue_release(queue);
    assert_int_equal(claret_error_opencl_code(), CL_BUILD_PROGRAM_FAILURE);
    if (!strstr(claret_error_log(), "bad.h:2:") || !strstr(claret_error_log(), "main.cl:8:"))
        FAIL("%s", claret_error_log());
}

TEST(a_warning_is_available_also_from_the_cache)
{
    skip_on_early_rusticl("it drops warnings");
    use_cache("warning");
    clr_source source = source_of("#warning mind the gap\n" ANSWER("1"), "");
    assert_true(compiles(source, 1));
    clr_build *build;
    uint64_t loaded = cache_info().loaded;
    OK(clr_build_source(&build, claret_queue_context(shared_queue()),
                        claret_queue_device(shared_queue()), &source));
    assert_int_equal(cache_info().loaded, loaded + 1);
    assert_non_null(strstr(build->log, "mind the gap"));
    clr_build_release(build);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_process_compiles_nothing),
        cmocka_unit_test(a_damaged_entry_is_rebuilt_and_replaced),
        cmocka_unit_test(any_changed_byte_or_length_is_noticed),
        cmocka_unit_test(an_unwritable_home_stops_nothing),
        cmocka_unit_test(the_cache_keeps_within_its_limit_and_keeps_what_is_used),
        cmocka_unit_test(the_environment_places_the_cache_or_turns_it_off),
        cmocka_unit_test(the_key_covers_options_and_the_compilers_environment),
        cmocka_unit_test(the_key_covers_files_included_from_a_folder_with_spaces),
        cmocka_unit_test(a_file_that_only_the_compiler_finds_is_never_stale),
        cmocka_unit_test(errors_give_the_users_files_and_lines),
        cmocka_unit_test(a_warning_is_available_also_from_the_cache),
    };
    return RUN_TESTS(tests, argc, argv);
}
