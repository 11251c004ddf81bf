/* Converts elements between an .npy file's byte order and packing, and the device's. */
#include "io/npy/record.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_STRUCTS = 1024 };

static bool find_vector(clr_record *record)
{
    static const char lanes[] = "0123456789abcdef";
    if (record->field_count > strlen(lanes)) return false;
    for (size_t i = 0; i < record->field_count; i++) {
        const clr_record *field = &record->fields[i];
        const char name[] = {'s', lanes[i], '\0'};
        if (field->count || field->dtype != record->fields->dtype || strcmp(field->name, name) != 0)
            return false;
    }
    return !claret_dtype_vector(&record->dtype, record->fields->dtype, record->field_count);
}

claret_status clr_record_register(clr_record *record, clr_struct_tally *tally)
{
    if (record->field_count && find_vector(record)) return CLARET_OK;
    if (tally->count == MOST_STRUCTS)
        return clr_fail(CLARET_ERROR_LIMIT, "a file has under %d different structs", MOST_STRUCTS);
    claret_field *fields = clr_alloc_zeroed(record->field_count, sizeof *fields);
    if (!fields) return CLARET_ERROR_MEMORY;
    clr_hash hash = {0};
    for (size_t i = 0; i < record->field_count; i++) {
        const clr_record *field = &record->fields[i];
        fields[i] = (claret_field){field->name, field->dtype, field->count, 0};
        hash = clr_hash_string(clr_hash_string(hash, field->name), claret_dtype_name(field->dtype));
        hash = clr_hash_more(hash, &field->count, sizeof field->count);
    }
    /* The file gives no name, and two definitions must not share one in device code. */
    char name[32];
    snprintf(name, sizeof name, "record_%016" PRIx64, hash.low);
    claret_status status = claret_dtype_struct(&record->dtype, name, fields, record->field_count);
    free(fields);
    /* A new dtype has a higher number than any before it. */
    if (record->dtype > tally->newest) *tally = (clr_struct_tally){record->dtype, tally->count + 1};
    return status;
}

void clr_record_free(clr_record *record)
{
    for (size_t i = 0; i < record->field_count; i++)
        clr_record_free(&record->fields[i]);
    free(record->fields);
    free(record->name);
    *record = (clr_record){0};
}

bool clr_record_is_native(const clr_record *record)
{
    return !record->fields && !record->swapped && record->dtype != CLARET_BOOL;
}

static void unpack_numbers(char *out, const char *in, const clr_record *record, size_t count)
{
    size_t bytes = count * record->size;
    if (record->dtype == CLARET_BOOL) { /* NumPy takes any byte but zero for true */
        for (size_t i = 0; i < bytes; i++)
            out[i] = (char)(in[i] != 0);
    } else if (record->swapped) {
        bool halves = claret_dtype_kind(record->dtype) == CLARET_KIND_COMPLEX;
        size_t last = record->size / (halves ? 2 : 1) - 1;
        for (size_t i = 0; i < bytes; i++)
            out[i] = in[i ^ last];
    } else {
        memcpy(out, in, bytes);
    }
}

void clr_record_unpack(char *out, const char *in, const clr_record *record, size_t count)
{
    if (!record->fields) {
        unpack_numbers(out, in, record, count);
        return;
    }
    size_t size = claret_dtype_size(record->dtype);
    for (; count--; out += size, in += record->size) {
        for (size_t i = 0; i < record->field_count; i++) {
            const clr_record *field = &record->fields[i];
            clr_record_unpack(out + claret_dtype_field(record->dtype, i)->offset,
                              in + field->offset, field, CLR_MAX(field->count, 1));
        }
    }
}

bool clr_dtype_is_record(claret_dtype dtype)
{
    claret_kind kind = claret_dtype_kind(dtype);
    return kind == CLARET_KIND_STRUCT || kind == CLARET_KIND_VECTOR;
}

char *clr_dtype_pack(char *out, const char *in, claret_dtype dtype, size_t count)
{
    size_t size = claret_dtype_size(dtype);
    if (!clr_dtype_is_record(dtype)) {
        if (out != in) memmove(out, in, count * size);
        return out + count * size;
    }
    for (; count--; in += size) {
        for (size_t i = 0; i < claret_dtype_field_count(dtype); i++) {
            const claret_field *field = claret_dtype_field(dtype, i);
            out = clr_dtype_pack(out, in + field->offset, field->dtype, CLR_MAX(field->count, 1));
        }
    }
    return out;
}
