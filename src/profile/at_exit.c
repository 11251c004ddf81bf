/* CLARET_PROFILE: a profile of the whole process, reported when it exits. */
#include "base/alloc.h"
#include "base/file.h"
#include "profile/profile.h"
#include "profile/recorder.h"

#include <limits.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 3 };

static bool is_arranged;
static char *trace_path; /* NULL for the table */

static claret_status print_profile_table(const claret_profile *profile)
{
    char *table;
    CLR_TRY(claret_profile_table(&table, profile));
    fputs(table, stderr);
    free(table);
    return CLARET_OK;
}

static claret_status report(void)
{
    clr_ledger ledger = {0};
    claret_status status = clr_recorder_read_process(&ledger, PATIENCE_SECONDS);
    if (status) {
        clr_ledger_clear(&ledger);
        return status;
    }
    claret_profile *profile;
    CLR_TRY(clr_profile_create(&profile, &ledger));
    status =
        trace_path ? claret_profile_save_trace(trace_path, profile) : print_profile_table(profile);
    claret_profile_release(profile);
    return status;
}

static void report_at_exit(void)
{
    if (!clr_forked && report())
        fprintf(stderr, "claret: no profile for CLARET_PROFILE: %s\n", claret_error_message());
}

/* Absolute, since the program may change its folder. */
static claret_status expand_path(clr_text *path, const char *value)
{
    char folder[PATH_MAX];
    if (*value != '/' && getcwd(folder, sizeof folder)) clr_text_printf(path, "%s/", folder);
    for (const char *at; (at = strstr(value, "%p")); value = at + 2)
        clr_text_printf(path, "%.*s%ld", (int)(at - value), value, (long)getpid());
    clr_text_add(path, value);
    return clr_text_status(path);
}

/* A bad path is reported now, and not after a long run. */
static claret_status check_writable(const char *path)
{
    clr_new_file file;
    CLR_TRY(clr_new_file_open(&file, path));
    clr_new_file_discard(&file);
    return CLARET_OK;
}

static claret_status choose_trace(const char *value)
{
    const char *suffix = strrchr(value, '.');
    if (!suffix || strcmp(suffix, ".json") != 0)
        return clr_fail(CLARET_ERROR_VALUE,
                        "CLARET_PROFILE must be 0, 1 or a path that ends in .json, not '%s'",
                        value);
    clr_text path = {0};
    claret_status status = expand_path(&path, value);
    if (!status) status = check_writable(path.data);
    if (status) {
        clr_error_prefix("CLARET_PROFILE: ");
        clr_text_free(&path);
    }
    trace_path = path.data;
    return status;
}

static claret_status arrange(void)
{
    const char *value = secure_getenv("CLARET_PROFILE");
    if (!value || !*value || strcmp(value, "0") == 0) return CLARET_OK;
    if (strcmp(value, "1") != 0) CLR_TRY(choose_trace(value));
    is_arranged = atexit(report_at_exit) == 0;
    return is_arranged ? CLARET_OK : clr_fail(CLARET_ERROR_MEMORY, "cannot add an exit handler");
}

claret_status clr_profile_for_process(bool *wanted)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    claret_status status = is_arranged ? CLARET_OK : arrange();
    *wanted = is_arranged;
    pthread_mutex_unlock(&lock);
    return status;
}
