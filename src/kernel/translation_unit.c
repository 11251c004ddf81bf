/* Puts a user's defines, structs and included files into one text with the source, and reads the
 * compiler's flags. */
#include "kernel/translation_unit.h"

#include "base/alloc.h"
#include "program/build.h"

enum { MOST_FOLDERS = 256 };

typedef struct folders {
    const char *items[MOST_FOLDERS];
    size_t count;
    char *words; /* the flags, cut into words */
} folders;

static claret_status add_folder(folders *list, const char *folder)
{
    CLR_REQUIRE(folder);
    if (list->count == MOST_FOLDERS)
        return clr_fail(CLARET_ERROR_LIMIT, "a program may have %d include folders", MOST_FOLDERS);
    list->items[list->count++] = folder;
    return CLARET_OK;
}

/* Cuts the next word out in place, without its quotes. */
static char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, " \t\r\n"), *from = word, *to = word;
    if (!*word) return NULL;
    for (char quote = '\0'; *from && (quote || !strchr(" \t\r\n", *from)); from++) {
        if (quote ? *from == quote : *from == '"' || *from == '\'')
            quote = quote ? '\0' : *from;
        else
            *to++ = *from;
    }
    *rest = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

static claret_status write_define(clr_text *text, const char *define)
{
    CLR_REQUIRE(define);
    size_t head = strcspn(define, "="), name = strcspn(define, "(=");
    size_t length = strlen(define);
    if (!clr_is_identifier(define, name))
        return clr_fail(CLARET_ERROR_VALUE, "the define \"%s\" does not start with a name", define);
    if (strpbrk(define, "\r\n") || define[length - 1] == '\\')
        return clr_fail(CLARET_ERROR_VALUE, "the define %.*s must be one line", (int)name, define);
    clr_text_printf(text, "#define %.*s %s\n", (int)head, define,
                    define[head] ? define + head + 1 : "1");
    return CLARET_OK;
}

/* -I and -D are ours to handle, so that they work with spaces, and reach the key as text. */
static claret_status read_flags(clr_translation_unit *unit, folders *list, const char *flags)
{
    char *rest = list->words = clr_strndup(flags, strlen(flags));
    if (!rest) return CLARET_ERROR_MEMORY;
    clr_text_add(&unit->flags, strstr(flags, "-cl-std=") ? "-cl-kernel-arg-info"
                                                         : "-cl-kernel-arg-info -cl-std=CL1.2");
    for (const char *word; (word = next_word(&rest));) {
        if (strncmp(word, "-I", 2) != 0 && strncmp(word, "-D", 2) != 0) {
            clr_text_printf(&unit->flags, " %s", word);
            continue;
        }
        const char *value = word[2] ? word + 2 : next_word(&rest);
        if (!value) return clr_fail(CLARET_ERROR_VALUE, "the flag %s lacks its value", word);
        CLR_TRY(word[1] == 'I' ? add_folder(list, value) : write_define(&unit->text, value));
    }
    return CLARET_OK;
}

static claret_status write_preamble(clr_translation_unit *unit, folders *list,
                                    const claret_program_options *options)
{
    if (options->defines.count) CLR_REQUIRE(options->defines.items);
    if (options->include_folders.count) CLR_REQUIRE(options->include_folders.items);
    if (options->structs.count) CLR_REQUIRE(options->structs.items);
    if (options->untyped_pointers)
        clr_text_add(&unit->text, "// untyped pointers\n"); /* for the cache's key */
    clr_write_line_directive(&unit->text, 1, "options");
    for (size_t i = 0; i < options->structs.count; i++)
        CLR_TRY(clr_write_struct(&unit->text, options->structs.items[i]));
    for (size_t i = 0; i < options->include_folders.count; i++)
        CLR_TRY(add_folder(list, options->include_folders.items[i]));
    for (size_t i = 0; i < options->defines.count; i++)
        CLR_TRY(write_define(&unit->text, options->defines.items[i]));
    return read_flags(unit, list, options->flags ? options->flags : "");
}

static claret_status write_source(clr_translation_unit *unit, const folders *list, const char *text,
                                  const char *name)
{
    clr_includes includes = {.folders = list->items, .folder_count = list->count};
    CLR_TRY(clr_includes_expand(&unit->text, text, name, &includes));
    unit->uncacheable = clr_reads_other_files(&includes, clr_text_string(&unit->flags));
    if (!includes.computed) return CLARET_OK;
    /* Only the driver can find a file that a macro names. */
    const char *slash = strrchr(name, '/');
    if (slash && !memchr(name, ' ', (size_t)(slash - name)))
        clr_text_printf(&unit->flags, " -I %.*s/", (int)(slash - name), name);
    for (size_t i = 0; i < list->count; i++)
        clr_text_printf(&unit->flags, strchr(list->items[i], ' ') ? " -I \"%s\"" : " -I %s",
                        list->items[i]);
    return CLARET_OK;
}

claret_status clr_translation_unit_read(clr_translation_unit *unit, const char *text,
                                        const char *path, const claret_program_options *options)
{
    *unit = (clr_translation_unit){.is_object = options->compile_only,
                                   .unsaved = options->unsaved,
                                   .untyped_pointers = options->untyped_pointers};
    if (options->cache_folder) clr_text_add(&unit->cache_folder, options->cache_folder);
    CLR_TRY(clr_text_status(&unit->cache_folder));
    clr_text contents = {0};
    folders list = {.count = 0};
    const char *name = path ? path : options->name ? options->name : "source";
    claret_status status = path ? clr_source_read(&contents, path) : CLARET_OK;
    if (!status) status = write_preamble(unit, &list, options);
    if (!status) status = write_source(unit, &list, path ? clr_text_string(&contents) : text, name);
    free(list.words);
    clr_text_free(&contents);
    return status ? status : clr_text_status(&unit->flags);
}

void clr_translation_unit_free(clr_translation_unit *unit)
{
    clr_text_free(&unit->text);
    clr_text_free(&unit->flags);
    clr_text_free(&unit->cache_folder);
}
