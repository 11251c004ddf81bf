/* Matches HDF5's datatypes with dtypes. The library then converts byte order, width and packing. */
#include "io/hdf5/types.h"

#include "base/alloc.h"

#include <string.h>

enum { HALF_BIAS = 15, MOST_NESTING = 16 };

static clr_hid number_type(claret_dtype dtype)
{
    const clr_hid *const types[] = {
        [CLARET_I8] = clr_h5->T_STD_I8LE,    [CLARET_I16] = clr_h5->T_STD_I16LE,
        [CLARET_I32] = clr_h5->T_STD_I32LE,  [CLARET_I64] = clr_h5->T_STD_I64LE,
        [CLARET_U8] = clr_h5->T_STD_U8LE,    [CLARET_U16] = clr_h5->T_STD_U16LE,
        [CLARET_U32] = clr_h5->T_STD_U32LE,  [CLARET_U64] = clr_h5->T_STD_U64LE,
        [CLARET_F16] = clr_h5->T_IEEE_F32LE, [CLARET_F32] = clr_h5->T_IEEE_F32LE,
        [CLARET_F64] = clr_h5->T_IEEE_F64LE};
    if (dtype == CLARET_BOOL) {
        clr_hid type = clr_h5->Tenum_create(*clr_h5->T_STD_I8LE);
        clr_h5->Tenum_insert(type, "FALSE", "\0");
        clr_h5->Tenum_insert(type, "TRUE", "\1");
        return type;
    }
    clr_hid type = clr_h5->Tcopy(*types[dtype]);
    if (dtype == CLARET_F16) { /* the sign's place, and the exponent's and mantissa's with widths */
        clr_h5->Tset_fields(type, 15, 10, 5, 0, 10);
        clr_h5->Tset_size(type, 2);
        clr_h5->Tset_ebias(type, HALF_BIAS);
    }
    return type;
}

static claret_status insert_member(clr_hid compound, const char *name, const claret_field *field,
                                   clr_hid element)
{
    CLR_SCOPED_HID array =
        field->count ? clr_h5->Tarray_create2(element, 1, &(int64_t){(int64_t)field->count}) : 0;
    CLR_H5_TRY(clr_h5->Tinsert(compound, name, field->offset, array ? array : element));
    return CLARET_OK;
}

claret_status clr_hdf5_type_of(clr_hid *out, claret_dtype dtype)
{
    size_t count = claret_dtype_field_count(dtype);
    CLR_H5_TRY(*out = count ? clr_h5->Tcreate(CLR_H5_COMPOUND, claret_dtype_size(dtype))
                            : number_type(dtype));
    for (size_t i = 0; i < count; i++) {
        const claret_field *field = claret_dtype_field(dtype, i);
        CLR_SCOPED_HID element = 0;
        CLR_TRY(clr_hdf5_type_of(&element, field->dtype));
        CLR_TRY(insert_member(*out,
                              dtype > CLARET_C128 ? field->name
                              : i                 ? "i"
                                                  : "r",
                              field, element));
    }
    return CLARET_OK;
}

static bool has_member(clr_hid type, unsigned index, const char *name)
{
    char *own = clr_h5->Tget_member_name(type, index);
    bool has = own && strcmp(own, name) == 0;
    clr_h5->free_memory(own);
    return has;
}

static claret_status dtype_of_number(claret_dtype *dtype, clr_hid stored)
{
    size_t size = clr_h5->Tget_size(stored);
    int kind = clr_h5->Tget_class(stored);
    if (size > 8)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "no dtype holds its numbers, of %zu bytes", size);
    if (kind == CLR_H5_FLOAT)
        *dtype = size == 2 && clr_h5->Tget_ebias(stored) == HALF_BIAS ? CLARET_F16
                 : size <= 4                                          ? CLARET_F32
                                                                      : CLARET_F64;
    else
        *dtype =
            (kind != CLR_H5_BITFIELD && clr_h5->Tget_sign(stored) > 0 ? CLARET_I8 : CLARET_U8) +
            (size > 1) + (size > 2) + (size > 4);
    return CLARET_OK;
}

/* One type that is being matched, and the type to read it as. */
typedef struct type_match {
    clr_struct_tally *structs;
    int depth;
    clr_hid memory;
} type_match;

static claret_status match_type(claret_dtype *dtype, type_match *match, clr_hid stored);

static claret_status match_member(clr_record *field, type_match *match, clr_hid compound,
                                  unsigned index)
{
    char *name = clr_h5->Tget_member_name(compound, index);
    if (!name) return clr_hdf5_failure();
    field->name = clr_strndup(name, strlen(name));
    clr_h5->free_memory(name);
    if (!field->name) return CLARET_ERROR_MEMORY;
    CLR_SCOPED_HID member = clr_h5->Tget_member_type(compound, index);
    if (clr_h5->Tget_class(member) != CLR_H5_ARRAY) return match_type(&field->dtype, match, member);
    CLR_SCOPED_HID element = clr_h5->Tget_super(member);
    if (clr_h5->Tget_array_ndims(member) != 1)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "its field %s has several dimensions",
                        field->name);
    field->count = clr_h5->Tget_size(member) / CLR_MAX(clr_h5->Tget_size(element), 1);
    return match_type(&field->dtype, match, element);
}

static claret_dtype complex_of(const clr_record *record)
{
    const clr_record *parts = record->fields;
    if (record->field_count != 2 || parts[0].dtype != parts[1].dtype || parts[0].count ||
        parts[1].count)
        return 0;
    bool is_named = (!strcmp(parts[0].name, "r") && !strcmp(parts[1].name, "i")) ||
                    (!strcmp(parts[0].name, "real") && !strcmp(parts[1].name, "imag"));
    if (!is_named) return 0;
    return parts->dtype == CLARET_F32 ? CLARET_C64 : parts->dtype == CLARET_F64 ? CLARET_C128 : 0;
}

static claret_status match_members(clr_record *record, type_match *members, type_match *match,
                                   clr_hid stored)
{
    for (unsigned i = 0; i < record->field_count; i++) {
        members[i] = (type_match){.structs = match->structs, .depth = match->depth + 1};
        CLR_TRY(match_member(&record->fields[i], &members[i], stored, i));
    }
    if (!(record->dtype = complex_of(record))) CLR_TRY(clr_record_register(record, match->structs));
    CLR_H5_TRY(match->memory = clr_h5->Tcreate(CLR_H5_COMPOUND, claret_dtype_size(record->dtype)));
    for (size_t i = 0; i < record->field_count; i++)
        CLR_TRY(insert_member(match->memory, record->fields[i].name,
                              claret_dtype_field(record->dtype, i), members[i].memory));
    return CLARET_OK;
}

static claret_status match_compound(claret_dtype *dtype, type_match *match, clr_hid stored)
{
    int count = clr_h5->Tget_nmembers(stored);
    if (count < 1 || match->depth == MOST_NESTING)
        return clr_fail(CLARET_ERROR_TYPE, "its struct is empty, or nested too deeply");
    clr_record record = {.fields = clr_alloc_zeroed((size_t)count, sizeof record)};
    type_match *members = record.fields ? clr_alloc_zeroed((size_t)count, sizeof *members) : NULL;
    record.field_count = members ? (size_t)count : 0;
    claret_status status =
        members ? match_members(&record, members, match, stored) : CLARET_ERROR_MEMORY;
    *dtype = record.dtype;
    for (size_t i = 0; i < record.field_count; i++)
        clr_hid_close(&members[i].memory);
    free(members);
    clr_record_free(&record);
    return status;
}

/* The library converts a bit field only to another. */
static claret_status match_bits(claret_dtype *dtype, type_match *match, clr_hid stored)
{
    CLR_TRY(dtype_of_number(dtype, stored));
    if (claret_dtype_size(*dtype) != clr_h5->Tget_size(stored))
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "no dtype has the size of its elements");
    CLR_H5_TRY(match->memory = clr_h5->Tcopy(stored));
    CLR_H5_TRY(clr_h5->Tset_order(match->memory, CLR_H5_LITTLE_ENDIAN));
    return CLARET_OK;
}

static claret_status match_enum(claret_dtype *dtype, type_match *match, clr_hid stored)
{
    CLR_SCOPED_HID base = clr_h5->Tget_super(stored);
    if (clr_h5->Tget_nmembers(stored) == 2 && has_member(stored, 0, "FALSE") &&
        has_member(stored, 1, "TRUE"))
        return clr_hdf5_type_of(&match->memory, *dtype = CLARET_BOOL);
    return match_type(dtype, match, base);
}

static claret_status match_complex(claret_dtype *dtype, type_match *match, clr_hid stored)
{
    CLR_SCOPED_HID part = clr_h5->Tget_super(stored);
    CLR_TRY(dtype_of_number(dtype, part));
    bool is_double = *dtype == CLARET_F64;
    *dtype = is_double ? CLARET_C128 : CLARET_C64;
    CLR_H5_TRY(match->memory = clr_h5->Tcomplex_create(is_double ? *clr_h5->T_IEEE_F64LE
                                                                 : *clr_h5->T_IEEE_F32LE));
    return CLARET_OK;
}

static claret_status match_type(claret_dtype *dtype, type_match *match, clr_hid stored)
{
    switch (clr_h5->Tget_class(stored)) {
    case CLR_H5_INTEGER:
    case CLR_H5_FLOAT:
        CLR_TRY(dtype_of_number(dtype, stored));
        return clr_hdf5_type_of(&match->memory, *dtype);
    case CLR_H5_BITFIELD: return match_bits(dtype, match, stored);
    case CLR_H5_ENUM: return match_enum(dtype, match, stored);
    case CLR_H5_COMPOUND: return match_compound(dtype, match, stored);
    case CLR_H5_COMPLEX: return match_complex(dtype, match, stored);
    case CLR_H5_STRING: return clr_fail(CLARET_ERROR_TYPE, "it holds text");
    case CLR_H5_ARRAY:
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "each of its elements is an array");
    case -1: return clr_hdf5_failure();
    default: return clr_fail(CLARET_ERROR_TYPE, "it holds references, sequences or opaque bytes");
    }
}

claret_status clr_hdf5_type_to_read(claret_dtype *dtype, clr_hid *memory, clr_hid stored,
                                    clr_struct_tally *structs)
{
    type_match match = {.structs = structs};
    claret_status status = match_type(dtype, &match, stored);
    *memory = match.memory;
    return status;
}
