/* Finds how much host memory is left under the process's limits, and allocates aligned blocks. */
#include "base/host_memory.h"

#include <limits.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ALIGNMENT = 128, MAP_FROM = 1 << 20 };

/* The number after `key` at the start of a line; `fallback` without one, as for "max". */
static uint64_t read_number(const char *folder, const char *name, const char *key,
                            uint64_t fallback)
{
    char text[PATH_MAX];
    if (snprintf(text, sizeof text, "%s/%s", folder, name) >= PATH_MAX) return fallback;
    FILE *stream = fopen(text, "re");
    if (!stream) return fallback;
    uint64_t value = fallback;
    size_t length = strlen(key);
    while (fgets(text, sizeof text, stream)) {
        if (strncmp(text, key, length) != 0) continue;
        char *end;
        uint64_t number = strtoull(text + length, &end, 10);
        if (end != text + length) value = number;
        break;
    }
    fclose(stream);
    return value;
}

static void tighten(clr_host_room *room, uint64_t limit, uint64_t used, const char *name)
{
    uint64_t left = limit > used ? limit - used : 0;
    if (left >= room->bytes) return;
    room->bytes = left;
    room->limit = name;
}

static void apply_resource_limit(clr_host_room *room, const char *root, int resource)
{
    const char *usage_key = resource == RLIMIT_AS ? "VmSize:" : "VmData:";
    const char *name = resource == RLIMIT_AS ? "the address-space limit" : "the data-size limit";
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
    tighten(room, limit.rlim_cur, 1024 * read_number(root, "proc/self/status", usage_key, 0), name);
}

typedef struct cgroup_layout {
    const char *mount, *limit_file, *anonymous_key, *shared_key;
} cgroup_layout;

/* A limit on any ancestor binds too. File pages can be dropped, so they do not count. */
static void apply_cgroup(clr_host_room *room, const char *root, const cgroup_layout *layout,
                         const char *group)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, layout->mount, group) >= PATH_MAX) return;
    const char *top = folder + strlen(root) + strlen(layout->mount);
    for (char *end = folder + strlen(folder); end && end >= top; end = strrchr(folder, '/')) {
        *end = '\0';
        uint64_t limit = read_number(folder, layout->limit_file, "", UINT64_MAX);
        if (limit >> 62) continue; /* version 1 writes "no limit" as about 2^63 */
        uint64_t used = read_number(folder, "memory.stat", layout->anonymous_key, 0) +
                        read_number(folder, "memory.stat", layout->shared_key, 0);
        tighten(room, limit, used, "the cgroup's memory limit");
        room->counts_use = true;
    }
}

static void apply_cgroups(clr_host_room *room, const char *root)
{
    static const cgroup_layout version1 = {"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                           "total_rss ", "total_shmem "};
    static const cgroup_layout version2 = {"/sys/fs/cgroup", "memory.max", "anon ", "shmem "};
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *stream = fopen(line, "re");
    if (!stream) return;
    while (fgets(line, sizeof line, stream)) {
        line[strcspn(line, "\n")] = '\0';
        const char *memory = strstr(line, ":memory:");
        if (memory) apply_cgroup(room, root, &version1, memory + strlen(":memory:"));
        if (strncmp(line, "0::", 3) == 0) apply_cgroup(room, root, &version2, line + 3);
    }
    fclose(stream);
}

clr_host_room clr_host_room_read(const char *root)
{
    clr_host_room room = {.bytes = UINT64_MAX, .limit = "nothing"};
    apply_cgroups(&room, root);
    room.usable_bytes = room.bytes;
    apply_resource_limit(&room, root, RLIMIT_AS);
    apply_resource_limit(&room, root, RLIMIT_DATA);
    return room;
}

clr_host_room clr_resource_room_read(int resource)
{
    clr_host_room room = {.bytes = UINT64_MAX, .limit = "nothing", .usable_bytes = UINT64_MAX};
    apply_resource_limit(&room, "", resource);
    return room;
}

static uint64_t free_heap_bytes(void)
{
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
    return mallinfo2().fordblks;
#elif defined(__GLIBC__)
    return (unsigned)mallinfo().fordblks; /* It wraps at 4 GiB, and so may be too low. */
#else
    return 0;
#endif
}

uint64_t clr_room_for_malloc(const clr_host_room *room)
{
    if (room->bytes == room->usable_bytes) return room->bytes;
    uint64_t bytes = room->bytes + free_heap_bytes();
    return bytes < room->usable_bytes ? bytes : room->usable_bytes;
}

void clr_heap_trim(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void clr_heap_share_if_short(void)
{
#ifdef M_ARENA_MAX
    enum { ARENA_BYTES = 64 << 20, OTHER_THREADS = 4, MARGIN = 4 };
    uint64_t room = clr_resource_room_read(RLIMIT_AS).bytes;
    if (room == UINT64_MAX) return;
    uint64_t threads = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) + OTHER_THREADS;
    if (room < MARGIN * threads * ARENA_BYTES) mallopt(M_ARENA_MAX, 1);
#endif
}

uint64_t clr_resident_bytes(void)
{
    return 1024 * read_number("", "proc/self/status", "VmRSS:", 0);
}

static bool map(clr_pages *pages, size_t bytes)
{
    /* Blocks start at different offsets, or arrays walked together would share cache sets. */
    static atomic_uint colour;
    size_t shift = (size_t)(colour++ % 16) * (4096 + 640);
    char *mapping =
        mmap(NULL, bytes + shift, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return false;
    *pages = (clr_pages){mapping + shift, mapping, bytes + shift};
#ifdef MADV_HUGEPAGE
    madvise(mapping, pages->mapping_bytes, MADV_HUGEPAGE);
#endif
    return true;
}

void clr_pages_touch(void *start, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t at = 0; at < bytes; at += page)
        ((volatile char *)start)[at] = 0;
}

bool clr_pages_take(clr_pages *pages, size_t bytes, bool touch)
{
    *pages = (clr_pages){0};
    if (bytes >= MAP_FROM ? !map(pages, bytes)
                          : posix_memalign(&pages->start, ALIGNMENT, bytes) != 0)
        return false;
    if (touch) clr_pages_touch(pages->start, bytes);
    return true;
}

static uint64_t address_kibibytes(void)
{
    return read_number("", "proc/self/status", "VmSize:", 0);
}

bool clr_pages_take_from_heap(clr_pages *pages, size_t bytes, size_t spare, bool touch)
{
    *pages = (clr_pages){0};
    if (free_heap_bytes() < bytes + spare) return false;
    uint64_t before = address_kibibytes();
    if (posix_memalign(&pages->start, ALIGNMENT, bytes) != 0) return false;
    /* The free bytes may all be in smaller pieces. */
    if (address_kibibytes() > before) clr_pages_free(pages);
    if (pages->start && touch) clr_pages_touch(pages->start, bytes);
    return pages->start != NULL;
}

void clr_pages_free(clr_pages *pages)
{
    if (pages->mapping)
        munmap(pages->mapping, pages->mapping_bytes);
    else
        free(pages->start);
    *pages = (clr_pages){0};
}

/* Narrows a range to the whole pages of that size in it. False if there are none. */
static bool whole_pages(char **start, size_t *bytes, size_t page)
{
    size_t before = -(uintptr_t)*start % page;
    if (*bytes < before + page) return false;
    *start += before;
    *bytes = (*bytes - before) / page * page;
    return true;
}

/* Judged by its middle, since an allocator writes at the ends. */
bool clr_pages_are_fresh(void *start, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *first = start;
    unsigned char resident;
    return whole_pages(&first, &bytes, page) &&
           mincore(first + bytes / page / 2 * page, page, &resident) == 0 && !(resident & 1);
}

static void advise(char *start, size_t bytes, size_t page, int advice)
{
    if (whole_pages(&start, &bytes, page)) madvise(start, bytes, advice);
}

void clr_pages_prefer_huge(void *start, size_t bytes)
{
    enum { HUGE_PAGE = 2 << 20 };
    advise(start, bytes, HUGE_PAGE, MADV_HUGEPAGE);
}

void clr_pages_prefault(void *start, size_t bytes)
{
    enum { POPULATE_WRITE = 23 }; /* from Linux 5.14, which older headers lack */
    advise(start, bytes, (size_t)sysconf(_SC_PAGESIZE), POPULATE_WRITE);
}
