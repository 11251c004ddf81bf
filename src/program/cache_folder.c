/* Finds the disk cache's folder, lists its entries, and removes the least recently used when it is
 * too large. */
#include "program/cache_folder.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/options.h"
#include "program/disk_cache.h"

#include <claret/cache.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SUFFIX ".program"
enum { DEFAULT_MEBIBYTES = 512, KEY_DIGITS = 32, NAME_SIZE = 64, ABANDONED_AFTER_SECONDS = 3600 };

uint64_t clr_cache_limit(void)
{
    const char *text = getenv("CLARET_CACHE_MB");
    bool valid = text && *text && strlen(text) < 12 && !text[strspn(text, "0123456789")];
    return (valid ? strtoull(text, NULL, 10) : DEFAULT_MEBIBYTES) << 20;
}

bool clr_cache_folder(char folder[PATH_MAX], const char *chosen)
{
    if (chosen && *chosen) return snprintf(folder, PATH_MAX, "%s", chosen) < PATH_MAX;
    static const char *const places[][2] = {
        {"CLARET_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/claret"}, {"HOME", "/.cache/claret"}};
    for (size_t i = 0; i < CLR_COUNT(places); i++) {
        const char *base = getenv(places[i][0]);
        if (!base || !*base) continue;
        if (snprintf(folder, PATH_MAX, "%s%s", base, places[i][1]) < PATH_MAX) return true;
        break;
    }
    *folder = '\0';
    return false;
}

bool clr_cache_entry_path(char path[PATH_MAX], const char *chosen, clr_hash key)
{
    char folder[PATH_MAX];
    return clr_cache_folder(folder, chosen) &&
           snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX, folder, key.high,
                    key.low) < PATH_MAX;
}

typedef struct cache_file {
    char name[NAME_SIZE];
    uint64_t bytes;
    struct timespec used;
    bool temporary;
} cache_file;

typedef struct listing {
    DIR *folder; /* NULL when it does not exist */
    cache_file *files;
    size_t count, capacity;
    uint64_t bytes;
} listing;

static claret_status add_if_ours(listing *list, const char *name)
{
    size_t length = strlen(name), entry_length = KEY_DIGITS + strlen(SUFFIX);
    if (length >= NAME_SIZE || strspn(name, "0123456789abcdef") != KEY_DIGITS ||
        strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) != 0)
        return CLARET_OK;
    bool temporary = length > entry_length;
    struct stat status;
    if ((temporary && strcmp(name + length - 4, ".tmp") != 0) ||
        fstatat(dirfd(list->folder), name, &status, 0) != 0)
        return CLARET_OK;
    CLR_TRY(clr_reserve(&list->files, &list->capacity, list->count + 1, sizeof(cache_file)));
    cache_file *file = &list->files[list->count++];
    *file = (cache_file){"", (uint64_t)status.st_size, status.st_mtim, temporary};
    memcpy(file->name, name, length + 1);
    list->bytes += file->bytes;
    return CLARET_OK;
}

/* The listing needs close_listing after a failure too. */
static claret_status open_listing(listing *list, const char *chosen)
{
    *list = (listing){0};
    char folder[PATH_MAX];
    if (!clr_cache_folder(folder, chosen)) return CLARET_OK;
    list->folder = opendir(folder);
    if (!list->folder)
        return errno == ENOENT || errno == ENOTDIR ? CLARET_OK : clr_fail_errno("read", folder);
    for (struct dirent *item; (item = readdir(list->folder));)
        CLR_TRY(add_if_ours(list, item->d_name));
    return CLARET_OK;
}

static void close_listing(listing *list)
{
    if (list->folder) closedir(list->folder);
    free(list->files);
}

/* Another process may have removed it first. */
static bool remove_file(listing *list, const cache_file *file)
{
    if (unlinkat(dirfd(list->folder), file->name, 0) != 0 && errno != ENOENT) return false;
    list->bytes -= file->bytes;
    return true;
}

static int compare_use(const void *a, const void *b)
{
    struct timespec x = ((const cache_file *)a)->used, y = ((const cache_file *)b)->used;
    if (x.tv_sec != y.tv_sec) return x.tv_sec < y.tv_sec ? -1 : 1;
    return (x.tv_nsec > y.tv_nsec) - (x.tv_nsec < y.tv_nsec);
}

static void trim(listing *list, uint64_t bytes)
{
    if (list->count) qsort(list->files, list->count, sizeof(cache_file), compare_use);
    time_t abandoned = time(NULL) - ABANDONED_AFTER_SECONDS;
    for (size_t i = 0; i < list->count; i++) {
        const cache_file *file = &list->files[i];
        if (file->temporary ? file->used.tv_sec < abandoned : list->bytes > bytes)
            remove_file(list, file);
    }
}

void clr_cache_note_stored(const char *chosen, uint64_t bytes)
{
    /* A scan leaves a sixteenth of the limit free, and the next is due when that is used up. The
     * count starts high, so that a process's first store scans. */
    static _Atomic uint64_t since_scan = UINT64_MAX / 2;
    uint64_t limit = clr_cache_limit();
    if (atomic_fetch_add(&since_scan, bytes) + bytes <= limit / 16) return;
    since_scan = 0;
    listing list;
    if (!open_listing(&list, chosen)) trim(&list, limit - limit / 16);
    close_listing(&list);
}

claret_status claret_cache_get_info(claret_cache_info *info)
{
    CLR_REQUIRE(info);
    static _Thread_local char folder[PATH_MAX];
    clr_cache_folder(folder, NULL);
    listing list;
    claret_status status = open_listing(&list, NULL);
    claret_cache_info ours = {.folder = folder,
                              .limit = clr_cache_limit(),
                              .bytes = list.bytes,
                              .compiled = clr_programs_compiled,
                              .loaded = clr_programs_loaded};
    for (size_t i = 0; i < list.count; i++)
        ours.entries += !list.files[i].temporary;
    close_listing(&list);
    return status ? status : clr_results_write(info, &ours, sizeof ours);
}

claret_status claret_cache_clear(void)
{
    listing list;
    claret_status status = open_listing(&list, NULL);
    for (size_t i = 0; i < list.count && !status; i++)
        if (!remove_file(&list, &list.files[i]))
            status = clr_fail_errno("remove the cache entry", list.files[i].name);
    close_listing(&list);
    return status;
}
