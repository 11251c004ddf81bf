/* Sixteen processes share one cache on disk, from cold, and some of them are killed. */
#include "support/support.h"

#include "program/disk_cache.h"

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 16, KEYS = 24, ENTRY_BYTES = 64 << 10 };

typedef struct crowd {
    pid_t members[PROCESSES];
} crowd;

static bool is_doomed(int number)
{
    return number % 3 == 1;
}

static int own_number(void)
{
    return (int)strtol(child_role(), NULL, 10);
}

static crowd start_crowd(const char *test)
{
    setenv("CLARET_CACHE_DIR", scratch_path(test).text, 1);
    crowd started;
    for (int i = 0; i < PROCESSES; i++)
        started.members[i] = start_child(test, formatted("%d", i).text, NULL);
    return started;
}

/* Each victim is killed a little later than the last, once it has said that it is at work.
 */
static void thin_and_await(const crowd *all, const char *test, unsigned microseconds)
{
    for (int i = 0; i < PROCESSES; i++) {
        if (!is_doomed(i)) continue;
        string sign = scratch_path(formatted("%s-%d", test, i).text);
        int status = 0;
        while (access(sign.text, F_OK) != 0 && !waitpid(all->members[i], &status, WNOHANG))
            usleep(1000);
        assert_int_equal(status, 0);
        usleep(i * microseconds);
        REQUIRE(!kill(all->members[i], SIGKILL) && waitpid(all->members[i], &status, 0) > 0);
        assert_int_equal(status, SIGKILL);
    }
    for (int i = 0; i < PROCESSES; i++)
        if (!is_doomed(i)) await_child(all->members[i], formatted("%d", i).text);
}

static void say_at_work(const char *test)
{
    write_file(scratch_path(formatted("%s-%d", test, own_number()).text).text, "");
}

static void compute(void)
{
    claret_array *array = new_ramp(shared_queue(), 100, 0);
    add_to(array, 1);
    assert_ramp(array, 1);
    claret_array_release(array);
}

TEST(the_survivors_get_their_answers_and_leave_a_warm_cache)
{
    if (!child_role()) {
        unsetenv("CLARET_CACHE_MB");
        crowd all = start_crowd(__func__);
        thin_and_await(&all, __func__, 3000);
        run_child(__func__, "warm", NULL);
    } else if (strcmp(child_role(), "warm") == 0) {
        compute();
        assert_true(cache_info().compiled == 0 && cache_info().loaded == 1);
    } else {
        shared_queue();
        say_at_work(__func__);
        compute();
        if (is_doomed(own_number())) pause();
    }
}

/* Returns whether the key has an entry, which must then be whole and its own. */
static bool check_entry(uint64_t key)
{
    clr_text storage = {0};
    clr_cache_entry entry;
    bool found = clr_disk_cache_load(&entry, &storage, NULL, (clr_hash){key, 0});
    if (found) {
        const char *bytes = entry.parts[0].data;
        assert_int_equal(entry.parts[0].size, ENTRY_BYTES);
        assert_true(bytes[0] == (char)key && memcmp(bytes, bytes + 1, ENTRY_BYTES - 1) == 0);
    }
    clr_text_free(&storage);
    return found;
}

static void store_and_load(uint64_t *seed)
{
    static char bytes[ENTRY_BYTES];
    uint64_t key = next_random(seed) % KEYS;
    memset(bytes, (int)key, sizeof bytes);
    clr_disk_cache_store(&(clr_cache_entry){{{bytes, sizeof bytes}}}, NULL, (clr_hash){key, 0});
    check_entry(next_random(seed) % KEYS);
}

/* Without a compiler in the way, the kills land in the middle of writes and evictions. */
TEST(killed_writers_leave_only_whole_entries_within_the_limit)
{
    uint64_t seed = child_role() ? own_number() : 0;
    if (child_role()) {
        say_at_work(__func__);
        for (int round = 0; round < 50 || is_doomed(own_number()); round++)
            store_and_load(&seed);
        return;
    }
    setenv("CLARET_CACHE_MB", "1", 1);
    crowd all = start_crowd(__func__);
    thin_and_await(&all, __func__, 100);
    store_and_load(&seed);
    uint64_t whole = 0;
    for (uint64_t key = 0; key < KEYS; key++)
        whole += check_entry(key);
    assert_in_range(whole, 1, cache_info().entries);
    assert_in_range(cache_info().bytes, 1, MIB);
    OK(claret_cache_clear());
    glob_t left;
    assert_int_equal(glob(formatted("%s/*", cache_info().folder).text, GLOB_PERIOD, NULL, &left),
                     0);
    assert_int_equal(left.gl_pathc, 2); /* . and .. */
    globfree(&left);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_survivors_get_their_answers_and_leave_a_warm_cache),
        cmocka_unit_test(killed_writers_leave_only_whole_entries_within_the_limit),
    };
    return RUN_TESTS(tests, argc, argv);
}
