/* Tidies compilers' logs. NVIDIA's ignores #line, and reports "<kernel>:LINE:" within the whole
 * text. It and Intel's also print lines that say nothing about the program. */
#include "driver/build_log.h"

#include "base/alloc.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char whole_text[] = "<kernel>:";

static void write_unquoted(clr_text *out, const char *quoted)
{
    for (const char *at = quoted + 1; *at && *at != '"' && *at != '\n'; at++) {
        at += *at == '\\' && at[1];
        clr_text_add_bytes(out, at, 1);
    }
}

static void write_place(clr_text *out, const char *text, unsigned long wanted)
{
    const char *name = NULL;
    unsigned long number = 1;
    for (unsigned long line = 1; text && line < wanted; line++) {
        number++;
        if (strncmp(text, "#line ", 6) == 0) {
            char *end;
            number = strtoul(text + 6, &end, 10);
            if (end[0] == ' ' && end[1] == '"') name = end + 1;
        }
        text = strchr(text, '\n');
        if (text) text++;
    }
    if (name && text) write_unquoted(out, name);
    clr_text_printf(out, "%s%lu", name && text ? ":" : whole_text, name && text ? number : wanted);
}

void clr_log_renumber(clr_text *out, const char *log, const char *text)
{
    for (const char *found; (found = strstr(log, whole_text));) {
        clr_text_add_bytes(out, log, (size_t)(found - log));
        const char *digits = found + strlen(whole_text);
        log = digits + strspn(digits, "0123456789");
        if (log > digits)
            write_place(out, text, strtoul(digits, NULL, 10));
        else
            clr_text_add(out, whole_text);
    }
    clr_text_add(out, log);
}

/* What NVIDIA's and Intel's compilers say of every program. */
static bool is_noise(const char *line)
{
    static const char *const patterns[] = {
        "(): Warning: Function * is a kernel, so overriding noinline*",
        "Compilation started",
        "Compilation done",
        "Linking started",
        "Linking done",
        "Device build started",
        "Device build done",
        "Options used by backend compiler:*",
        "remark: <unknown>:0:0: *",
        "Kernel ?*? was not vectorized",
        "Kernel ?*? was successfully vectorized (*)",
        "Done."};
    for (size_t i = 0; i < CLR_COUNT(patterns); i++)
        if (fnmatch(patterns[i], line, 0) == 0) return true;
    return false;
}

void clr_log_drop_noise(char *log)
{
    char *kept = log;
    for (char *line = log; *line;) {
        size_t length = strcspn(line, "\n");
        char end = line[length];
        line[length] = 0;
        bool drop = is_noise(line);
        line[length] = end;
        length += end != 0;
        if (!drop) kept = (char *)memmove(kept, line, length) + length;
        line += length;
    }
    *kept = 0;
}
