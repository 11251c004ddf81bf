/* Reads whole files, and writes a file so that it replaces the old one only once it is whole. */
#include "base/file.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void clr_error_record_errno(const char *action, const char *path)
{
    int number = errno;
    clr_error_record("cannot %s %s: %s", action, path, strerror(number));
    clr_error_set_errno(number);
}

static claret_status after_failed_read(const char *path, claret_status (*on_signal)(void))
{
    if (errno != EINTR) return clr_fail_errno("read", path);
    return on_signal ? on_signal() : CLARET_OK;
}

claret_status clr_file_read_checked(clr_text *text, const char *path, size_t limit,
                                    claret_status (*on_signal)(void))
{
    int descriptor;
    while ((descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        CLR_TRY(after_failed_read(path, on_signal));
    char chunk[16384];
    size_t total = 0;
    claret_status status = CLARET_OK;
    for (ssize_t got; !status && total <= limit && (got = read(descriptor, chunk, sizeof chunk));) {
        if (got > 0) clr_text_add_bytes(text, chunk, (size_t)got);
        if (got > 0) total += (size_t)got;
        status = got > 0 ? clr_text_status(text) : after_failed_read(path, on_signal);
    }
    close(descriptor);
    if (!status && total > limit)
        return clr_fail(CLARET_ERROR_LIMIT, "%s is longer than %zu bytes", path, limit);
    return status;
}

claret_status clr_file_read(clr_text *text, const char *path, size_t limit)
{
    return clr_file_read_checked(text, path, limit, NULL);
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

static int open_folder_of(const char *path, int flags)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)folder_length(path), path);
    return open(folder, flags | O_CLOEXEC, 0666);
}

static bool link_unnamed(int descriptor, const char *name)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* Gives the file `unnamed` a temporary name; if that is negative, creates a file with one. Returns
 * the descriptor, or -1. Not mkstemp, whose files ignore the umask. */
static int name_temporary(clr_new_file *file, int unnamed)
{
    static atomic_uint counter;
    const char *path = file->path;
    size_t longest = folder_length(path) + NAME_MAX - strlen(".XXXXXXXX.tmp");
    size_t kept = CLR_MIN(strlen(path), longest);
    while (kept && ((unsigned char)path[kept] & 0xc0) == 0x80) /* not within a character */
        kept--;
    int descriptor = -1;
    for (int attempt = 0; attempt < 100 && descriptor < 0; attempt++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        unsigned tag = ((unsigned)getpid() * 2654435761U) ^ ((unsigned)now.tv_nsec + counter++);
        snprintf(file->temporary, kept + sizeof ".XXXXXXXX.tmp", "%.*s.%08x.tmp", (int)kept, path,
                 tag);
        if (unnamed < 0)
            descriptor = open(file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        else if (link_unnamed(unnamed, file->temporary))
            descriptor = unnamed;
        if (descriptor < 0 && errno != EEXIST) break;
    }
    if (descriptor < 0) *file->temporary = '\0';
    return descriptor;
}

static void forget_names(clr_new_file *file)
{
    free(file->path);
    free(file->temporary);
    *file = (clr_new_file){0};
}

/* Copies the owner, group and mode, as far as this user may. Anyone may give a file to a group that
 * they are in. */
static void copy_rights(int descriptor, const struct stat *old)
{
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, old->st_gid);
    fchmod(descriptor, old->st_mode & 0777);
}

static claret_status open_temporary(clr_new_file *file, const struct stat *old)
{
    file->temporary = clr_alloc_zeroed(strlen(file->path) + sizeof ".XXXXXXXX.tmp", 1);
    if (!file->temporary) return CLARET_ERROR_MEMORY;
    /* Only /proc lets an ordinary user give a name to an unnamed file. */
    int descriptor =
        access("/proc/self/fd", X_OK) ? -1 : open_folder_of(file->path, O_TMPFILE | O_RDWR);
    if (descriptor < 0) descriptor = name_temporary(file, -1);
    if (descriptor < 0)
        return clr_fail_errno(old ? "write a replacement beside" : "write", file->path);
    if (old) copy_rights(descriptor, old);
    file->stream = fdopen(descriptor, "w+b");
    if (file->stream) return CLARET_OK;
    claret_status status = clr_fail_errno("write", file->path);
    close(descriptor);
    unlink(file->temporary);
    return status;
}

/* Finds the path that the links lead to, which need not exist, so that the file is replaced and not
 * the link. */
static claret_status follow_links(char **out, const char *path)
{
    enum { MOST_LINKS = 40 };
    char name[PATH_MAX], target[PATH_MAX];
    bool fits = snprintf(name, sizeof name, "%s", path) < PATH_MAX;
    for (int links = 0; fits && links <= MOST_LINKS; links++) {
        ssize_t length = readlink(name, target, sizeof target);
        if (length <= 0) {
            *out = clr_strndup(name, strlen(name));
            return *out ? CLARET_OK : CLARET_ERROR_MEMORY;
        }
        size_t kept = target[0] == '/' ? 0 : folder_length(name);
        fits = kept + (size_t)length < sizeof name;
        if (fits) snprintf(name + kept, sizeof name - kept, "%.*s", (int)length, target);
    }
    errno = fits ? ELOOP : ENAMETOOLONG;
    return clr_fail_errno("write", path);
}

claret_status clr_new_file_open(clr_new_file *file, const char *path)
{
    *file = (clr_new_file){0};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && access(path, W_OK) != 0) return clr_fail_errno("write", path);
    CLR_TRY(follow_links(&file->path, path));

    claret_status status;
    if (exists && !S_ISREG(old.st_mode)) { /* a pipe or a device is written, not replaced */
        file->stream = fopen(path, "wbe");
        status = file->stream ? CLARET_OK : clr_fail_errno("write", path);
    } else {
        status = open_temporary(file, exists ? &old : NULL);
    }
    if (status) forget_names(file);
    return status;
}

/* Makes the rename survive a power cut. A failure is ignored, since the old file is whole too. */
static void sync_folder_of(const char *path)
{
    int descriptor = open_folder_of(path, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

claret_status clr_new_file_close(clr_new_file *file, claret_status status, bool durable)
{
    if (!status && (fflush(file->stream) != 0 || ferror(file->stream) ||
                    (durable && file->temporary && fsync(fileno(file->stream)) != 0)))
        status = clr_fail_errno("write", file->path);
    /* A link cannot replace a file, so then the new one has a temporary name for an instant. */
    int descriptor = fileno(file->stream);
    if (!status && file->temporary && !*file->temporary && !link_unnamed(descriptor, file->path) &&
        (errno != EEXIST || name_temporary(file, descriptor) < 0))
        status = clr_fail_errno("write", file->path);
    if (fclose(file->stream) != 0 && !status) status = clr_fail_errno("write", file->path);
    if (file->temporary) {
        if (!status && *file->temporary && rename(file->temporary, file->path) != 0)
            status = clr_fail_errno("replace", file->path);
        if (status) unlink(file->temporary);
        if (!status && durable) sync_folder_of(file->path);
    }
    forget_names(file);
    return status;
}

void clr_new_file_discard(clr_new_file *file)
{
    fclose(file->stream);
    if (file->temporary) unlink(file->temporary);
    forget_names(file);
}

claret_status clr_make_folders(const char *path)
{
    size_t length = strlen(path);
    char *partial = clr_strndup(path, length);
    if (!partial) return CLARET_ERROR_MEMORY;
    claret_status status = CLARET_OK;
    for (size_t end = 1; end <= length && !status; end++) {
        if (path[end] != '/' && path[end] != '\0') continue;
        partial[end] = '\0';
        if (mkdir(partial, 0700) != 0 && errno != EEXIST && access(partial, F_OK) != 0)
            status = clr_fail_errno("create the folder", partial);
        partial[end] = path[end];
    }
    free(partial);
    return status;
}
