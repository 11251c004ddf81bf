/* Creates a user's pattern: checks its description, keeps its snippets, and reads them. */
#include "kernel/snippets/specialization.h"

#include "base/alloc.h"
#include "base/options.h"

#define PART(name) (1U << CLR_##name)

static const struct {
    const char *name;
    size_t offset;
} parts[CLR_PART_COUNT] = {
#define FIELD(name)                                                                                \
    {                                                                                              \
#name, offsetof(claret_pattern_spec, name)                                                 \
    }
    FIELD(before), FIELD(operation), FIELD(input),  FIELD(segment), FIELD(key),     FIELD(bin),
    FIELD(weight), FIELD(after),     FIELD(output), FIELD(combine), FIELD(neutral),
#undef FIELD
};

static const struct {
    const char *name;
    unsigned needed, optional;
} kinds[] = {
    {"map", PART(OPERATION), PART(AFTER)},
    {"reduction", PART(INPUT) | PART(COMBINE) | PART(NEUTRAL), 0},
    {"scan", PART(INPUT) | PART(COMBINE) | PART(NEUTRAL) | PART(OUTPUT_PART), PART(SEGMENT)},
    {"sort", PART(KEY), 0},
    {"histogram", PART(BIN), PART(WEIGHT)},
};

const char *clr_part_name(clr_part part)
{
    return parts[part].name;
}

const char *clr_pattern_kind_name(claret_pattern_kind kind)
{
    return kinds[kind].name;
}

static claret_status copy_parts(claret_pattern *pattern, const claret_pattern_spec *spec)
{
    const char *kind = kinds[spec->kind].name;
    unsigned needed = kinds[spec->kind].needed;
    unsigned allowed = needed | kinds[spec->kind].optional | PART(BEFORE);
    for (size_t i = 0; i < CLR_PART_COUNT; i++) {
        const char *text;
        memcpy(&text, (const char *)spec + parts[i].offset, sizeof text);
        if (!text && needed >> i & 1)
            return clr_fail(CLARET_ERROR_VALUE, "a %s needs the snippet `%s`", kind, parts[i].name);
        if (text && !(allowed >> i & 1))
            return clr_fail(CLARET_ERROR_VALUE, "a %s has no snippet `%s`", kind, parts[i].name);
        if (text && !(pattern->parts[i] = clr_strndup(text, strlen(text))))
            return CLARET_ERROR_MEMORY;
    }
    return CLARET_OK;
}

static claret_status check_dtypes(const claret_pattern_spec *spec)
{
    const char *kind = kinds[spec->kind].name;
    claret_dtype dtype = spec->dtype, index = spec->index_dtype;
    if (index && (!clr_is_integer(index) || claret_dtype_size(index) < sizeof(int32_t)))
        return clr_fail(CLARET_ERROR_TYPE, "the index must be an integer of 32 or 64 bits");
    if (!spec->input && !spec->key && !spec->weight)
        return dtype ? clr_fail(CLARET_ERROR_VALUE, "this %s has no use for a dtype", kind)
                     : CLARET_OK;
    if (!dtype) return clr_fail(CLARET_ERROR_VALUE, "this %s needs a dtype", kind);
    CLR_TRY(clr_dtype_check(dtype));
    if (dtype == CLARET_F16 || (spec->key && !clr_is_number(dtype)) ||
        (spec->weight && !clr_suits_bins(dtype)))
        return clr_fail(CLARET_ERROR_TYPE, "a %s cannot have the dtype %s", kind,
                        claret_dtype_name(dtype));
    return CLARET_OK;
}

static claret_status write_declaration(claret_pattern *pattern)
{
    clr_text *text = &pattern->declaration;
    clr_text_printf(text, "%s(", pattern->info.name);
    for (size_t i = 0; i < pattern->parameters.count; i++) {
        if (i) clr_text_add(text, ", ");
        clr_write_parameter(text, &pattern->parameters.items[i]);
    }
    clr_text_add(text, ")");
    pattern->info.declaration = text->data;
    return clr_text_status(text);
}

/* Writes the source with every array as a pointer. This text holds all that defines the pattern. */
static claret_status write_source(claret_pattern *pattern)
{
    clr_uses uses[CLR_PHASE_COUNT];
    for (size_t phase = 0; phase < CLR_PHASE_COUNT; phase++)
        clr_assume_any_use(&uses[phase], pattern);
    clr_instance instance = {
        pattern, uses, {.job = pattern->parts[CLR_OUTPUT_PART] ? CLR_JOB_SCAN : 0}};
    for (size_t i = 0; i < pattern->parameters.count; i++)
        if (clr_is_pointer(&pattern->parameters.items[i]))
            instance.specialization.roles[i] = (clr_role){.kind = CLR_AS_POINTER, .writes = true};
    clr_write_callers_text(&pattern->source, &instance);
    CLR_TRY(clr_text_status(&pattern->source));
    pattern->info.source = pattern->source.data;
    clr_hash key = clr_hash_bytes(pattern->source.data, pattern->source.length);
    key = clr_hash_string(key, pattern->preamble.flags.data);
    key = clr_hash_string(key, pattern->info.declaration);
    for (size_t i = 0; i < pattern->parameters.count; i++)
        key = clr_hash_more(key, &pattern->types[i].dtype, sizeof(claret_dtype));
    pattern->key = key;
    return CLARET_OK;
}

/* Whether it is a + b, or another plain operation that a zero leaves unchanged. */
static bool has_neutral_zero(const char *combine)
{
    static const char *const known[] = {"a+b", "b+a", "a|b", "b|a", "a^b", "b^a", "a||b", "b||a"};
    char plain[sizeof "a||b"] = "";
    for (size_t length = 0; *combine; combine++) {
        if (strchr(" \t\r\n()", *combine)) continue;
        if (length + 1 == sizeof plain) return false;
        plain[length++] = *combine;
    }
    for (size_t i = 0; i < CLR_COUNT(known); i++)
        if (strcmp(plain, known[i]) == 0) return true;
    return false;
}

static claret_status choose_neutral(claret_pattern_spec *spec)
{
    if (spec->neutral || !spec->combine || !(kinds[spec->kind].needed & PART(NEUTRAL)))
        return CLARET_OK;
    spec->neutral = "0";
    if (has_neutral_zero(spec->combine)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "a %s needs the snippet `neutral`: the value that \"%.80s\" ignores, such as 1 "
                    "for a product or INFINITY for a minimum",
                    kinds[spec->kind].name, spec->combine);
}

static claret_status fill_in(claret_pattern *pattern, const claret_pattern_spec *spec)
{
    CLR_TRY(copy_parts(pattern, spec));
    CLR_TRY(check_dtypes(spec));
    pattern->ordered = spec->ordered;
    pattern->index_dtype = spec->index_dtype ? spec->index_dtype : CLARET_I64;
    CLR_TRY(clr_pattern_declare(pattern, spec));
    pattern->info.parameter_count = pattern->parameters.count;
    pattern->guest = (clr_guest){clr_write_isolated_text, pattern->preamble.flags.data,
                                 pattern->preamble.uncacheable};
    CLR_TRY(write_declaration(pattern));
    CLR_TRY(clr_pattern_find_uses(pattern));
    return write_source(pattern);
}

claret_status claret_pattern_create(claret_pattern **out, const claret_pattern_spec *spec)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(spec);
    claret_pattern_spec given;
    CLR_TRY(clr_options_read(&given, sizeof given, spec));
    if ((unsigned)given.kind >= CLR_COUNT(kinds))
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a kind of pattern", (int)given.kind);
    claret_pattern *pattern = clr_alloc_zeroed(1, sizeof *pattern);
    if (!pattern) return CLARET_ERROR_MEMORY;
    atomic_init(&pattern->refs, 1);
    const char *name = given.name ? given.name : kinds[given.kind].name;
    clr_text_add(&pattern->name, name);
    pattern->info =
        (claret_pattern_info){.kind = given.kind, .name = pattern->name.data, .dtype = given.dtype};
    claret_status status = clr_text_status(&pattern->name);
    if (!status) status = choose_neutral(&given);
    if (!status) status = fill_in(pattern, &given);
    if (status) {
        if (given.name) clr_error_prefix("%s: ", name);
        claret_pattern_release(pattern);
    } else {
        *out = pattern;
    }
    return status;
}

claret_pattern *claret_pattern_retain(claret_pattern *pattern)
{
    if (pattern) clr_refs_add(&pattern->refs);
    return pattern;
}

void claret_pattern_release(claret_pattern *pattern)
{
    if (!pattern || !clr_refs_drop(&pattern->refs)) return;
    clr_text_free(&pattern->name);
    clr_text_free(&pattern->declaration);
    clr_text_free(&pattern->source);
    clr_text_free(&pattern->total_name);
    clr_parameters_free(&pattern->parameters);
    clr_translation_unit_free(&pattern->preamble);
    for (size_t i = 0; i < CLR_PART_COUNT; i++)
        free(pattern->parts[i]);
    free(pattern->macros.items);
    free(pattern);
}

const claret_pattern_info *claret_pattern_describe(const claret_pattern *pattern)
{
    return &pattern->info;
}

const claret_parameter *claret_pattern_parameter(const claret_pattern *pattern, size_t index)
{
    return index < pattern->parameters.count ? &pattern->parameters.items[index] : NULL;
}
