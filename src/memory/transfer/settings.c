/* Reading CLARET_STAGING, once for the process. */
#include "memory/transfer/settings.h"

#include "base/alloc.h"
#include "base/settings.h"
#include "memory/transfer/pinned.h"

#include <limits.h>
#include <sched.h>

enum { DEFAULT_THREADS = 14 };

static clr_transfer_settings settings = {.from = CLR_SETTING_UNSET,
                                         .chunk = 2 << 20,
                                         .threads = CLR_SETTING_UNSET,
                                         .huge_pages = true,
                                         .prefault = true,
                                         .pin_small = CLR_SETTING_UNSET};

static int bound_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? DEFAULT_THREADS : CPU_COUNT(&cores);
}

static void read_transfer_settings(void)
{
    static const clr_setting table[] = {
        {"from", offsetof(clr_transfer_settings, from), 1, INT_MAX, 1},
        {"chunk", offsetof(clr_transfer_settings, chunk), 64, 64 << 20, 0},
        {"threads", offsetof(clr_transfer_settings, threads), 0, CLR_MOST_COPYING_THREADS, 1},
        {"huge_pages", offsetof(clr_transfer_settings, huge_pages), 0, 1, 1},
        {"prefault", offsetof(clr_transfer_settings, prefault), 0, 1, 1},
        {"pin_small", offsetof(clr_transfer_settings, pin_small), 0, 1, 1},
        {0},
    };
    clr_settings_apply(&settings, table, getenv("CLARET_STAGING"), "CLARET_STAGING", settings.error,
                       sizeof settings.error);
    int cores = bound_cores();
    if (settings.threads == CLR_SETTING_UNSET)
        settings.threads = cores > 1 ? CLR_MIN(cores, DEFAULT_THREADS) : 0;
}

const clr_transfer_settings *clr_transfer_settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_transfer_settings);
    return &settings;
}
