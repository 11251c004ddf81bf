/* Reading zip archives. minizip is not used for this: Debian 12's version ignores zip64 sizes,
 * which Python writes from 2 GiB on. */
#include "io/npz/zip.h"

#include "base/alloc.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* The fixed sizes of the format's records. */
enum { LOCAL_BYTES = 30, ENTRY_BYTES = 46, END_BYTES = 22, LOCATOR_BYTES = 20, END64_BYTES = 56 };
enum { ZIP64_EXTRA = 1, ENCRYPTED = 1, STORED = 0 };
enum { DEFLATE_BEST_RATIO = 1032 };

/* A little-endian number, which the caller knows to be within the record. */
static uint64_t number_at(clr_text_span record, size_t offset, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | (unsigned char)record.at[offset + size];
    return value;
}

/* Gives all from `offset` on, if that starts with the signature and has at least `size` bytes. */
static bool record_at(clr_text_span *record, clr_text_span bytes, uint64_t offset,
                      const char *signature, size_t size)
{
    if (offset > bytes.length || size > bytes.length - offset) return false;
    *record = clr_text_span_after(bytes, offset);
    return clr_text_span_starts(*record, signature);
}

static claret_status refuse_directory(void)
{
    return clr_fail(CLARET_ERROR_FORMAT, "the zip archive is cut off, or its directory is damaged");
}

bool clr_is_zip(clr_text_span bytes)
{
    return clr_text_span_starts(bytes, "PK\3\4") || clr_text_span_starts(bytes, "PK\5\6");
}

/* The end record comes last, but for a comment whose length it states. */
static claret_status find_directory(clr_text_span *directory, clr_text_span bytes)
{
    clr_text_span end, locator;
    size_t at;
    for (size_t comment = 0;; comment++) {
        if (comment > UINT16_MAX || END_BYTES + comment > bytes.length) return refuse_directory();
        at = bytes.length - END_BYTES - comment;
        if (record_at(&end, bytes, at, "PK\5\6", END_BYTES) && number_at(end, 20, 2) == comment)
            break;
    }
    uint64_t size = number_at(end, 12, 4), offset = number_at(end, 16, 4);
    if (at >= LOCATOR_BYTES &&
        record_at(&locator, bytes, at - LOCATOR_BYTES, "PK\6\7", LOCATOR_BYTES)) {
        at = number_at(locator, 8, 8);
        if (!record_at(&end, bytes, at, "PK\6\6", END64_BYTES)) return refuse_directory();
        size = number_at(end, 40, 8);
        offset = number_at(end, 48, 8);
    }
    if (offset > at || size != at - offset) return refuse_directory();
    *directory = (clr_text_span){bytes.at + offset, size};
    return CLARET_OK;
}

/* Each number that did not fit 32 bits is in an extra field, in this order. */
static void widen(clr_zip_member *member, clr_text_span extras)
{
    uint64_t *numbers[] = {&member->size, &member->packed_size, &member->offset};
    while (extras.length >= 4) {
        size_t end = CLR_MIN(4 + number_at(extras, 2, 2), extras.length), at = 4;
        for (size_t i = 0; number_at(extras, 0, 2) == ZIP64_EXTRA && i < CLR_COUNT(numbers); i++) {
            if (*numbers[i] != UINT32_MAX || at + 8 > end) continue;
            *numbers[i] = number_at(extras, at, 8);
            at += 8;
        }
        extras = clr_text_span_after(extras, end);
    }
}

static claret_status take_entry(clr_zip *zip, clr_text_span *directory)
{
    clr_text_span entry;
    if (!record_at(&entry, *directory, 0, "PK\1\2", ENTRY_BYTES)) return refuse_directory();
    clr_text_span name = {entry.at + ENTRY_BYTES, number_at(entry, 28, 2)};
    size_t extras = number_at(entry, 30, 2);
    size_t length = ENTRY_BYTES + name.length + extras + number_at(entry, 32, 2);
    if (!name.length || length > entry.length) return refuse_directory();
    *directory = clr_text_span_after(entry, length);
    if (name.at[name.length - 1] == '/') return CLARET_OK;

    clr_zip_member member = {.full_name = name,
                             .encrypted = number_at(entry, 8, 2) & ENCRYPTED,
                             .method = (unsigned)number_at(entry, 10, 2),
                             .checksum = (uint32_t)number_at(entry, 16, 4),
                             .packed_size = number_at(entry, 20, 4),
                             .size = number_at(entry, 24, 4),
                             .offset = number_at(entry, 42, 4)};
    widen(&member, (clr_text_span){name.at + name.length, extras});
    CLR_TRY(clr_reserve(&zip->members, &zip->capacity, zip->count + 1, sizeof *zip->members));
    member.name = clr_strndup(name.at, name.length);
    if (!member.name) return CLARET_ERROR_MEMORY;
    zip->members[zip->count++] = member;
    return CLARET_OK;
}

claret_status clr_zip_list(clr_zip *zip, clr_text_span bytes)
{
    *zip = (clr_zip){.bytes = bytes};
    clr_text_span directory;
    CLR_TRY(find_directory(&directory, bytes));
    while (directory.length)
        CLR_TRY(take_entry(zip, &directory));
    /* Members that share their bytes would unpack without bound. */
    uint64_t left = bytes.length;
    for (size_t i = 0; i < zip->count; i++)
        if (__builtin_sub_overflow(left, zip->members[i].packed_size, &left))
            return clr_fail(CLARET_ERROR_FORMAT,
                            "the zip archive is damaged: its members overlap, or pass its end");
    return CLARET_OK;
}

void clr_zip_free(clr_zip *zip)
{
    for (size_t i = 0; i < zip->count; i++)
        free(zip->members[i].name);
    free(zip->members);
    *zip = (clr_zip){0};
}

static bool find_packed(clr_text_span *packed, clr_text_span bytes, const clr_zip_member *member)
{
    clr_text_span local, name = member->full_name;
    if (!record_at(&local, bytes, member->offset, "PK\3\4", LOCAL_BYTES)) return false;
    size_t start = LOCAL_BYTES + name.length + number_at(local, 28, 2);
    if (start > local.length || member->packed_size > local.length - start) return false;
    *packed = (clr_text_span){local.at + start, member->packed_size};
    return number_at(local, 26, 2) == name.length &&
           memcmp(local.at + LOCAL_BYTES, name.at, name.length) == 0 &&
           (member->method == STORED ? member->size == member->packed_size
                                     : member->size / DEFLATE_BEST_RATIO <= member->packed_size);
}

static claret_status inflate_start(void *out, size_t bytes, clr_text_span packed)
{
    z_stream stream = {.next_in = (const Bytef *)packed.at, .next_out = out};
    int result = inflateInit2(&stream, -MAX_WBITS);
    while (result == Z_OK && stream.total_out < bytes) {
        stream.avail_in = (uInt)CLR_MIN(packed.length - stream.total_in, CLR_ZIP_CHUNK);
        stream.avail_out = (uInt)CLR_MIN(bytes - stream.total_out, CLR_ZIP_CHUNK);
        result = inflate(&stream, Z_NO_FLUSH);
    }
    bool complete = stream.total_out == bytes;
    inflateEnd(&stream);
    if (result == Z_MEM_ERROR)
        return clr_fail(CLARET_ERROR_MEMORY, "out of host memory, inflating");
    return complete ? CLARET_OK : clr_fail(CLARET_ERROR_FORMAT, "its packed data is damaged");
}

static claret_status open_member(clr_text_span *packed, const clr_zip *zip,
                                 const clr_zip_member *member)
{
    if (member->encrypted) return clr_fail(CLARET_ERROR_UNSUPPORTED, "it is encrypted");
    if (member->method != STORED && member->method != Z_DEFLATED)
        return clr_fail(CLARET_ERROR_UNSUPPORTED,
                        "it is packed by zip method %u; only stored and deflated are read",
                        member->method);
    if (find_packed(packed, zip->bytes, member)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_FORMAT, "its zip header is damaged");
}

static claret_status check_sum(const void *bytes, const clr_zip_member *member)
{
    if (crc32_z(0, bytes, member->size) == member->checksum) return CLARET_OK;
    return clr_fail(CLARET_ERROR_FORMAT, "its data is damaged: the checksum is wrong");
}

claret_status clr_zip_read(void *out, size_t bytes, const clr_zip *zip, size_t index)
{
    const clr_zip_member *member = &zip->members[index];
    clr_text_span packed;
    CLR_TRY(open_member(&packed, zip, member));
    if (member->method == STORED)
        memcpy(out, packed.at, bytes);
    else
        CLR_TRY(inflate_start(out, bytes, packed));
    return bytes < member->size ? CLARET_OK : check_sum(out, member);
}

claret_status clr_zip_lend(const char **out, const clr_zip *zip, size_t index)
{
    const clr_zip_member *member = &zip->members[index];
    *out = NULL;
    if (member->method != STORED) return CLARET_OK;
    clr_text_span packed;
    CLR_TRY(open_member(&packed, zip, member));
    *out = packed.at;
    return check_sum(packed.at, member);
}
