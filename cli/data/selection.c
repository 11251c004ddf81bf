/* Splits an operand into a file's path, the name of an array in it, and NumPy's index of frames. */
#include "data/selection.h"

#include "common/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int64_t read_bound(const char **text)
{
    char *end;
    long long bound = strtoll(*text, &end, 10);
    bool is_given = end != *text;
    *text = end + strspn(end, " ");
    return is_given ? bound + (bound == CLARET_NONE) : CLARET_NONE;
}

static bool read_index(claret_index *out, const char **text)
{
    int64_t numbers[] = {read_bound(text), CLARET_NONE, CLARET_NONE};
    size_t count = 1;
    for (; count < 3 && **text == ':'; count++) {
        ++*text;
        numbers[count] = read_bound(text);
    }
    *out = count > 1 ? claret_slice(numbers[0], numbers[1], numbers[2]) : claret_at(*numbers);
    return count > 1 || *numbers != CLARET_NONE;
}

static int read_frames(cli_selection *out, const char *bracket)
{
    const char *text = bracket + 1;
    while (out->count < CLARET_MAX_DIMS && read_index(&out->frames[out->count++], &text)) {
        if (strcmp(text, "]") == 0) return CLI_OK;
        if (*text++ != ',') break;
    }
    return cli_misuse("%s is not an index of frames, such as [10:20] or [::4, 100]", bracket);
}

static bool is_missing(const char *path)
{
    return strcmp(path, "-") != 0 && access(path, F_OK) != 0 && errno == ENOENT;
}

/* Ends the path at the first colon that follows a file's name. */
static bool split_name(cli_selection *out)
{
    for (char *colon = out->path; is_missing(out->path) && (colon = strchr(colon, ':')); colon++) {
        *colon = '\0';
        if (is_missing(out->path))
            *colon = ':';
        else
            out->name = colon + 1;
    }
    return !is_missing(out->path);
}

int cli_selection_parse(cli_selection *out, const char *word)
{
    *out = (cli_selection){.path = strdup(word)};
    if (!out->path) return cli_out_of_memory();
    const char *bracket = strrchr(word, '[');
    if (!is_missing(word)) return CLI_OK;
    if (bracket && word[strlen(word) - 1] == ']') {
        out->path[bracket - word] = '\0';
        if (split_name(out)) return read_frames(out, bracket);
        out->path[bracket - word] = '[';
    }
    split_name(out);
    return CLI_OK;
}
