/* Reads source files, and replaces each #include with the text that it names. #line directives
 * keep the compiler's messages pointing at the original files. */
#include "program/includes.h"

#include "base/alloc.h"
#include "base/file.h"
#include "program/directives.h"
#include "program/headers.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_DEPTH = 64, MOST_FILES = 1 << 16, MOST_BYTES = 64 << 20 };
enum { MOST_COPIES = 8, GUARD_SIZE = 256 };

/* A file with an include guard, which has been pasted. */
typedef struct guarded_file {
    struct stat identity;
    char guard[GUARD_SIZE];
    int copies;
    bool is_settled; /* A copy stands under no condition but guards, so the compiler has seen it. */
} guarded_file;

/* What one source has read. A file with a guard counts once, and another each time. */
typedef struct amount_read {
    size_t files, bytes;
    guarded_file *guarded;
    size_t guarded_count, guarded_capacity;
} amount_read;

typedef struct source_file {
    const char *path;
    struct stat identity;
    const struct source_file *includer;
    int depth;
    bool has_guard;
    bool is_conditional; /* Its #include is under an #if that is not a guard. */
    amount_read *read;
} source_file;

claret_status clr_source_read(clr_text *out, const char *path)
{
    CLR_TRY(clr_file_read(out, path, MOST_BYTES));
    if (strlen(clr_text_string(out)) != out->length)
        return clr_fail(CLARET_ERROR_FORMAT,
                        "%s holds NUL bytes, as UTF-16 does; save source files as UTF-8", path);
    size_t kept = 0;
    for (size_t i = 0; i < out->length; i++) {
        if (out->data[i] == '\r' && out->data[i + 1] == '\n') continue;
        out->data[kept++] = (char)(out->data[i] == '\r' ? '\n' : out->data[i]);
    }
    if (kept) out->data[out->length = kept] = '\0';
    return CLARET_OK;
}

void clr_write_line_directive(clr_text *out, size_t line, const char *name)
{
    clr_text_printf(out, "#line %zu \"", line);
    for (; *name; name++) {
        if (strchr("\"\\?", *name)) clr_text_add(out, "\\");
        clr_text_add_bytes(out, (unsigned char)*name < ' ' ? " " : name, 1);
    }
    clr_text_add(out, "\"\n");
}

static bool try_path(clr_text *path, struct stat *found, const char *folder, size_t folder_length,
                     const char *name, size_t name_length)
{
    path->length = 0;
    if (*name != '/' && folder_length) {
        clr_text_add_bytes(path, folder, folder_length);
        if (folder[folder_length - 1] != '/') clr_text_add(path, "/");
    }
    clr_text_add_bytes(path, name, name_length);
    return !path->failed && stat(path->data, found) == 0 && S_ISREG(found->st_mode);
}

static bool find_file(clr_text *path, struct stat *found, const char *quoted,
                      const source_file *includer, const clr_includes *includes)
{
    const char *name = quoted + 1;
    size_t length = strcspn(name, *quoted == '"' ? "\"\n" : ">\n");
    const char *slash = strrchr(includer->path, '/');
    size_t own_length = slash ? (size_t)(slash - includer->path) + 1 : 0;
    if (*quoted == '"' && (slash || includer->depth) &&
        try_path(path, found, includer->path, own_length, name, length))
        return true;
    for (size_t i = 0; i < includes->folder_count; i++)
        if (try_path(path, found, includes->folders[i], strlen(includes->folders[i]), name, length))
            return true;
    return try_path(path, found, "", 0, name, length);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_being_read(const source_file *reader, const struct stat *identity)
{
    for (; reader->includer; reader = reader->includer)
        if (is_same_file(&reader->identity, identity)) return true;
    return false;
}

static claret_status expand(clr_text *out, const char *source, const source_file *self,
                            clr_includes *includes);

static claret_status refuse_size(const source_file *at)
{
    return clr_fail(CLARET_ERROR_LIMIT,
                    "%s: the source and its includes go past %d levels, %d files or %d MiB",
                    at->path, MOST_DEPTH, MOST_FILES, MOST_BYTES >> 20);
}

/* Once pasted, "#pragma once" would mean nothing, so it becomes a guard of this name. */
static void name_once_guard(char guard[GUARD_SIZE], const struct stat *identity)
{
    snprintf(guard, GUARD_SIZE, "CLR_ONCE_%jx_%jx", (uintmax_t)identity->st_dev,
             (uintmax_t)identity->st_ino);
}

static guarded_file *find_guarded(const source_file *file)
{
    for (size_t i = 0; i < file->read->guarded_count; i++)
        if (is_same_file(&file->read->guarded[i].identity, &file->identity))
            return &file->read->guarded[i];
    return NULL;
}

/* Sets `known` if the file has a guard. */
static claret_status note_guard(guarded_file **known, const source_file *file, const char *text)
{
    clr_c_token name;
    clr_guard_kind kind = clr_find_guard(&name, text);
    if (kind == CLR_NO_GUARD || name.length >= GUARD_SIZE) return CLARET_OK;
    amount_read *read = file->read;
    CLR_TRY(clr_reserve(&read->guarded, &read->guarded_capacity, read->guarded_count + 1,
                        sizeof(guarded_file)));
    *known = &read->guarded[read->guarded_count++];
    **known = (guarded_file){.identity = file->identity};
    if (kind == CLR_GUARD_PRAGMA)
        name_once_guard((*known)->guard, &file->identity);
    else
        memcpy((*known)->guard, name.start, name.length);
    return CLARET_OK;
}

/* After its guard is undefined, a file has to be pasted again. */
static void note_undefined(amount_read *read, const clr_c_token *name)
{
    for (size_t i = 0; i < read->guarded_count; i++)
        if (clr_c_token_in(name, read->guarded[i].guard)) {
            read->guarded[i].copies = 0;
            read->guarded[i].is_settled = false;
        }
}

/* Stands for a further copy, which would almost surely be empty. Should the guard be undefined
 * after all, the compiler reads the file itself. */
static bool refer_to(clr_text *out, const guarded_file *known, const char *path)
{
    char absolute[PATH_MAX];
    if (!realpath(path, absolute) || strpbrk(absolute, "\"\n")) return false;
    clr_text_printf(out, "#ifndef %s\n#include \"%s\"\n#endif\n", known->guard, absolute);
    return true;
}

static claret_status paste(clr_text *out, source_file *included, clr_includes *includes)
{
    /* In a cycle, the file's own guard would make the inner copy empty. */
    if (is_being_read(included->includer, &included->identity)) return CLARET_OK;
    guarded_file *known = find_guarded(included);
    if (known && (known->is_settled || known->copies >= MOST_COPIES) &&
        refer_to(out, known, included->path))
        return CLARET_OK;
    if (!known) included->read->bytes += (size_t)included->identity.st_size;
    if (included->depth > MOST_DEPTH || (included->read->files += !known) > MOST_FILES ||
        included->read->bytes > MOST_BYTES)
        return refuse_size(included);
    clr_text text = {0};
    claret_status status = clr_source_read(&text, included->path);
    if (!status && !known) status = note_guard(&known, included, clr_text_string(&text));
    if (known) {
        known->copies++;
        known->is_settled = !included->is_conditional;
        included->has_guard = true;
    }
    if (!status) status = expand(out, clr_text_string(&text), included, includes);
    clr_text_free(&text);
    return status;
}

static claret_status include(bool *pasted, clr_text *out, const char *operand,
                             const source_file *self, int conditions, clr_includes *includes)
{
    if (*operand != '"' && *operand != '<') {
        includes->computed = true;
        return CLARET_OK;
    }
    *pasted = clr_write_header(out, operand + 1, strcspn(operand + 1, "\">\n"));
    if (*pasted) return CLARET_OK;
    clr_text path = {0};
    source_file included = {.includer = self, .depth = self->depth + 1, .read = self->read};
    included.is_conditional = self->is_conditional || conditions > 0;
    *pasted = find_file(&path, &included.identity, operand, self, includes);
    includes->missing |= !*pasted;
    included.path = path.data;
    claret_status status = *pasted ? paste(out, &included, includes) : clr_text_status(&path);
    clr_text_free(&path);
    return status;
}

static void open_guard(clr_text *out, const struct stat *identity)
{
    char guard[GUARD_SIZE];
    name_once_guard(guard, identity);
    clr_text_printf(out, "#ifndef %s\n#define %s\n", guard, guard);
}

static claret_status expand(clr_text *out, const char *source, const source_file *self,
                            clr_includes *includes)
{
    if (strncmp(source, "\xEF\xBB\xBF", 3) == 0) source += 3;
    size_t line = 1;
    int conditions = -self->has_guard; /* how many #ifs are open, apart from a guard */
    bool guarded = false, renumber = true, has_pasted = false;
    for (const char *at = source, *end; *at; at = end) {
        if (renumber) clr_write_line_directive(out, line, self->path);
        clr_c_line next = clr_c_line_read(at);
        end = next.end;
        bool replaced = false;
        conditions += clr_c_line_nesting(&next);
        if (clr_c_token_in(&next.directive, "undef")) note_undefined(self->read, &next.operand);
        if (clr_c_token_in(&next.directive, "include"))
            CLR_TRY(include(&replaced, out, next.operand.start, self, conditions, includes));
        if (self->depth && !guarded && clr_c_line_is_pragma_once(&next)) {
            conditions += conditions < 0;
            open_guard(out, &self->identity);
            replaced = guarded = true;
        }
        if (!replaced) clr_text_add_bytes(out, at, (size_t)(end - at));
        if (out->length > MOST_BYTES) return refuse_size(self);
        for (; at < end; at++)
            line += *at == '\n';
        /* Lines pasted into an inactive branch are counted, and the #line after them is skipped. */
        has_pasted |= replaced;
        renumber = replaced || (has_pasted && clr_c_token_in(&next.directive, "else elif endif"));
    }
    clr_text_add(out, guarded ? "\n\n#endif\n" : "\n\n");
    return clr_text_status(out);
}

claret_status clr_includes_expand(clr_text *out, const char *source, const char *path,
                                  clr_includes *includes)
{
    amount_read read = {0};
    claret_status status =
        expand(out, source, &(source_file){.path = path, .read = &read}, includes);
    free(read.guarded);
    return status;
}
