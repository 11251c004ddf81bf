/* Reads and writes the disk cache's entries. Each holds a program's binary, its log and its
 * kernels' signatures, behind a checksum. */
#include "program/disk_cache.h"

#include "base/file.h"
#include "program/cache_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

_Atomic uint64_t clr_programs_compiled, clr_programs_loaded;

/* The parts follow. The checksum covers the key, so a renamed entry is a damaged one. */
typedef struct entry_header {
    char magic[8];
    uint64_t sizes[CLR_ENTRY_PARTS];
    clr_hash checksum;
} entry_header;

static const char magic[8] = "claret2";

static clr_hash checksum_of(const clr_cache_entry *entry, clr_hash key)
{
    for (int i = 0; i < CLR_ENTRY_PARTS; i++)
        key = clr_hash_more(key, entry->parts[i].data, entry->parts[i].size);
    return key;
}

bool clr_cache_entry_parse(clr_cache_entry *entry, clr_bytes file, clr_hash key)
{
    entry_header head;
    if (file.size < sizeof head) return false;
    memcpy(&head, file.data, sizeof head);
    size_t at = sizeof head;
    for (int i = 0; i < CLR_ENTRY_PARTS; i++) {
        if (head.sizes[i] > file.size - at) return false;
        entry->parts[i] = (clr_bytes){(const char *)file.data + at, head.sizes[i]};
        at += head.sizes[i];
    }
    clr_hash checksum = checksum_of(entry, key);
    return at == file.size && memcmp(head.magic, magic, sizeof magic) == 0 &&
           checksum.low == head.checksum.low && checksum.high == head.checksum.high;
}

bool clr_disk_cache_is_on(const char *chosen)
{
    char folder[PATH_MAX];
    return clr_cache_limit() > 0 && clr_cache_folder(folder, chosen);
}

bool clr_disk_cache_load(clr_cache_entry *entry, clr_text *storage, const char *chosen,
                         clr_hash key)
{
    char path[PATH_MAX];
    struct stat status;
    if (!clr_cache_entry_path(path, chosen, key) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || clr_file_read(storage, path, clr_cache_limit()) ||
        !clr_cache_entry_parse(entry, (clr_bytes){storage->data, storage->length}, key))
        return false;
    utimensat(AT_FDCWD, path, NULL, 0); /* recently used */
    return true;
}

void clr_disk_cache_store(const clr_cache_entry *entry, const char *chosen, clr_hash key)
{
    entry_header head = {.checksum = checksum_of(entry, key)};
    memcpy(head.magic, magic, sizeof magic);
    uint64_t bytes = sizeof head;
    for (int i = 0; i < CLR_ENTRY_PARTS; i++)
        bytes += head.sizes[i] = entry->parts[i].size;

    char folder[PATH_MAX], path[PATH_MAX];
    if (bytes > clr_cache_limit() || !clr_cache_folder(folder, chosen) ||
        clr_make_folders(folder) || !clr_cache_entry_path(path, chosen, key))
        return;
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) remove(path);
    clr_new_file file;
    if (clr_new_file_open(&file, path)) return;
    fwrite(&head, sizeof head, 1, file.stream);
    for (int i = 0; i < CLR_ENTRY_PARTS; i++)
        if (entry->parts[i].size)
            fwrite(entry->parts[i].data, 1, entry->parts[i].size, file.stream);
    if (!clr_new_file_close(&file, CLARET_OK, false)) clr_cache_note_stored(chosen, bytes);
}
