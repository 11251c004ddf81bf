/* Saves a built program as bytes, and loads it again.
 * docs/reference/kernels.md describes the stored format. */
#include "base/alloc.h"
#include "base/options.h"
#include "kernel/program.h"

#include <inttypes.h>

enum { VERSION = 1 };
enum { BINARY, LOG, SIGNATURES, DEVICE_NAME, PARTS };

typedef struct binary_header {
    char magic[8];
    uint64_t version;
    clr_hash checksum;
    uint64_t sizes[PARTS];
} binary_header;

static const char magic[8] = {'C', 'L', 'A', 'R', 'E', 'T', 'P', 'B'};

static clr_hash checksum_of(const char *bytes, size_t length)
{
    return clr_hash_bytes(bytes + offsetof(binary_header, sizes),
                          length - offsetof(binary_header, sizes));
}

static claret_status pack(void **bytes, size_t *length, const claret_program *program,
                          clr_bytes binary)
{
    const clr_bytes parts[PARTS] = {binary, clr_bytes_of(program->build->log),
                                    clr_bytes_of(program->build->signatures),
                                    clr_bytes_of(program->device->capabilities.info.name)};
    binary_header head = {.version = VERSION};
    memcpy(head.magic, magic, sizeof magic);
    for (int i = 0; i < PARTS; i++)
        head.sizes[i] = parts[i].size;
    clr_text packed = {0};
    clr_text_add_bytes(&packed, &head, sizeof head);
    for (int i = 0; i < PARTS; i++)
        clr_text_add_bytes(&packed, parts[i].data, parts[i].size);
    claret_status status = clr_text_status(&packed);
    if (status) {
        clr_text_free(&packed);
        return status;
    }
    head.checksum = checksum_of(packed.data, packed.length);
    *bytes = memcpy(packed.data, &head, sizeof head);
    *length = packed.length;
    return CLARET_OK;
}

claret_status claret_program_binary(void **bytes, size_t *length, claret_program *program,
                                    claret_binary_format format)
{
    CLR_OUTPUT(bytes);
    CLR_OUTPUT(length);
    CLR_REQUIRE(program);
    CLR_TRY(clr_check_fork());
    if ((unsigned)format > CLARET_BINARY_DRIVER)
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a binary format", (int)format);
    if (!program->build)
        return clr_fail(CLARET_ERROR_VALUE, "an object has no binary; link it first");
    unsigned char *binary;
    size_t size;
    CLR_TRY(clr_build_read_binary(&binary, &size, program->build));
    if (format == CLARET_BINARY_DRIVER) {
        *bytes = binary;
        *length = size;
        return CLARET_OK;
    }
    claret_status status = pack(bytes, length, program, (clr_bytes){binary, size});
    free(binary);
    return status;
}

static claret_status unpack(clr_bytes *parts, const char *bytes, size_t length)
{
    binary_header head;
    if (length < sizeof head) return clr_fail(CLARET_ERROR_FORMAT, "the binary is cut short");
    memcpy(&head, bytes, sizeof head);
    if (head.version != VERSION)
        return clr_fail(CLARET_ERROR_FORMAT,
                        "the binary is damaged, or of version %" PRIu64 " from a later release",
                        head.version);
    clr_hash checksum = checksum_of(bytes, length);
    bool whole = checksum.low == head.checksum.low && checksum.high == head.checksum.high;
    size_t at = sizeof head;
    for (int i = 0; i < PARTS && whole; i++) {
        whole = head.sizes[i] <= length - at && (head.sizes[i] || i == LOG || i == DEVICE_NAME);
        parts[i] = (clr_bytes){bytes + at, head.sizes[i]};
        at += head.sizes[i];
    }
    return whole ? CLARET_OK : clr_fail(CLARET_ERROR_FORMAT, "the binary is damaged or cut short");
}

static claret_status load_ours(claret_program *program, clr_bytes bytes, const char *flags)
{
    clr_bytes parts[PARTS];
    CLR_TRY(unpack(parts, bytes.data, bytes.size));
    clr_cache_entry entry = {{[CLR_ENTRY_BINARY] = parts[BINARY],
                              [CLR_ENTRY_LOG] = parts[LOG],
                              [CLR_ENTRY_SIGNATURES] = parts[SIGNATURES]}};
    claret_status status =
        clr_build_binary(&program->build, program->context, program->device, &entry, flags);
    if (status == CLARET_ERROR_FORMAT)
        clr_error_append("; it was made on %.*s, and this is %s or has another driver",
                         (int)CLR_MIN(parts[DEVICE_NAME].size, 200),
                         (const char *)parts[DEVICE_NAME].data,
                         program->device->capabilities.info.name);
    return status;
}

claret_status claret_program_from_binary(claret_program **out, claret_queue *queue,
                                         const void *bytes, size_t length,
                                         const claret_program_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(bytes);
    claret_program_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (!length) return clr_fail(CLARET_ERROR_FORMAT, "the binary is empty");
    CLR_TRY(clr_program_create(out, queue->context, queue->device));
    bool ours = memcmp(bytes, magic, CLR_MIN(length, sizeof magic)) == 0;
    return clr_program_conclude(
        out, (ours ? load_ours : clr_program_load_prebuilt)(*out, (clr_bytes){bytes, length},
                                                            given.flags ? given.flags : ""));
}
