/* Reads source files, and replaces each #include with the text that it names. #line directives
 * keep the compiler's messages pointing at the original files. */
#include "program/includes.h"

#include "base/alloc.h"
#include "base/file.h"
#include "program/headers.h"
#include "program/tokens.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_DEPTH = 64, MOST_FILES = 1 << 16, MOST_BYTES = 64 << 20 };

/* What one source has read. A file counts each time that it is included. */
typedef struct amount_read {
    size_t files, bytes;
} amount_read;

typedef struct source_file {
    const char *path;
    struct stat identity;
    const struct source_file *includer;
    int depth;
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

/* A line as the preprocessor sees it. Unless it is a directive, its tokens are empty. */
typedef struct logical_line {
    clr_c_token directive, operand; /* the two tokens after the # */
    const char *end;                /* past its newline */
} logical_line;

static logical_line read_line(const char *at)
{
    logical_line line = {.directive.start = "", .operand.start = ""};
    bool is_directive = false;
    for (size_t place = 0;; place++) {
        clr_c_token token = clr_c_scan(&at);
        if (clr_c_token_ends_line(&token)) break;
        if (place == 0) is_directive = token.length == 1 && *token.start == '#';
        if (place == 1 && is_directive) line.directive = token;
        if (place == 2 && is_directive) line.operand = token;
    }
    line.end = at;
    return line;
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

static bool is_being_read(const source_file *reader, const struct stat *identity)
{
    for (; reader->includer; reader = reader->includer)
        if (reader->identity.st_dev == identity->st_dev &&
            reader->identity.st_ino == identity->st_ino)
            return true;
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

static claret_status paste(clr_text *out, const source_file *included, clr_includes *includes)
{
    /* In a cycle, the file's own guard would make the inner copy empty. */
    if (is_being_read(included->includer, &included->identity)) return CLARET_OK;
    included->read->bytes += (size_t)included->identity.st_size;
    if (included->depth > MOST_DEPTH || ++included->read->files > MOST_FILES ||
        included->read->bytes > MOST_BYTES)
        return refuse_size(included);
    clr_text text = {0};
    claret_status status = clr_source_read(&text, included->path);
    if (!status) status = expand(out, clr_text_string(&text), included, includes);
    clr_text_free(&text);
    return status;
}

static claret_status include(bool *pasted, clr_text *out, const char *operand,
                             const source_file *self, clr_includes *includes)
{
    if (*operand != '"' && *operand != '<') {
        includes->computed = true;
        return CLARET_OK;
    }
    *pasted = clr_write_header(out, operand + 1, strcspn(operand + 1, "\">\n"));
    if (*pasted) return CLARET_OK;
    clr_text path = {0};
    source_file included = {.includer = self, .depth = self->depth + 1, .read = self->read};
    *pasted = find_file(&path, &included.identity, operand, self, includes);
    includes->missing |= !*pasted;
    included.path = path.data;
    claret_status status = *pasted ? paste(out, &included, includes) : clr_text_status(&path);
    clr_text_free(&path);
    return status;
}

/* Once pasted, "#pragma once" would mean nothing, so it becomes an ordinary guard. */
static void open_guard(clr_text *out, const struct stat *identity)
{
    for (int i = 0; i < 2; i++)
        clr_text_printf(out, "#%s CLR_ONCE_%jx_%jx\n", i ? "define" : "ifndef",
                        (uintmax_t)identity->st_dev, (uintmax_t)identity->st_ino);
}

static claret_status expand(clr_text *out, const char *source, const source_file *self,
                            clr_includes *includes)
{
    if (strncmp(source, "\xEF\xBB\xBF", 3) == 0) source += 3;
    size_t line = 1;
    bool guarded = false, renumber = true, has_pasted = false;
    for (const char *at = source, *end; *at; at = end) {
        if (renumber) clr_write_line_directive(out, line, self->path);
        logical_line next = read_line(at);
        end = next.end;
        bool replaced = false;
        if (clr_c_token_in(&next.directive, "include"))
            CLR_TRY(include(&replaced, out, next.operand.start, self, includes));
        if (self->depth && !guarded && clr_c_token_in(&next.directive, "pragma") &&
            clr_c_token_in(&next.operand, "once")) {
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
    return expand(out, source, &(source_file){.path = path, .read = &(amount_read){0}}, includes);
}
