/* The examples' command line, error handling, progress line and reading of single numbers. */
#include "example.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fflush(stdout);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    exit(EXIT_FAILURE);
}

void check(claret_status status)
{
    if (status) fail("%s", claret_error_message());
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory) fail("no memory for %zu items of %zu bytes", count, size);
    return memory;
}

static _Noreturn void refuse(const char *problem, const char *argument, const char *usage)
{
    fprintf(stderr, "%s: %s '%s'\n%s", program_invocation_short_name, problem, argument, usage);
    exit(EXIT_USAGE);
}

void parse_options(int argc, char **argv, const char *usage, const option *options, size_t count)
{
    int unnamed = 0;
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h")) {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
        const char *name = strncmp(argv[i], "--", 2) ? "" : argv[i];
        size_t k = 0;
        while (k < count && strcmp(options[k].name, name) != 0)
            k++;
        if (k == count || (!*name && unnamed++)) refuse("unexpected argument", argv[i], usage);
        if (*name && ++i == argc) refuse("a value must follow", name, usage);
        *options[k].value = argv[i];
    }
}

int64_t parse_whole(const char *what, const char *text, int64_t least, int64_t most)
{
    char *end;
    double value = strtod(text, &end); /* so that 1e6 is a million */
    if (end == text || *end || !(value >= least && value <= most) || value != (int64_t)value)
        fail("%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'", what, least,
             most, text);
    return (int64_t)value;
}

void show_progress(claret_queue *queue, const char *what, int64_t done, int64_t total)
{
    static time_t last;
    static bool shown;
    check(claret_queue_finish(queue));
    time_t now = time(NULL);
    if (!last) last = now;
    if (done < total ? now == last : !shown) return;
    last = now;
    shown = done < total;
    fflush(stdout);
    fprintf(stderr, "%s %" PRId64 " of %" PRId64 "%c", what, done, total,
            shown && isatty(STDERR_FILENO) ? '\r' : '\n');
}

claret_dtype best_precision(const claret_queue *queue)
{
    return claret_device_describe(claret_queue_device(queue))->fp64 ? CLARET_F64 : CLARET_F32;
}

claret_array *upload_reals(claret_queue *queue, claret_dtype real, const double *host, size_t count)
{
    float *singles = real == CLARET_F32 ? allocate(count, sizeof *singles) : NULL;
    for (size_t i = 0; singles && i < count; i++)
        singles[i] = (float)host[i];
    claret_array *array;
    check(claret_upload(&array, queue, real, CLARET_SHAPE(count),
                        singles ? (const void *)singles : host));
    free(singles);
    return array;
}

double *download_reals(const claret_array *array)
{
    size_t count = claret_array_size(array);
    double *host = allocate(count, sizeof *host);
    if (claret_array_dtype(array) == CLARET_F64) {
        check(claret_download(array, host, count * sizeof *host));
        return host;
    }
    float *singles = allocate(count, sizeof *singles);
    claret_array *cast = as_singles(array);
    check(claret_download(cast, singles, count * sizeof *singles));
    for (size_t i = 0; i < count; i++)
        host[i] = singles[i];
    claret_array_release(cast);
    free(singles);
    return host;
}

claret_array *as_singles(const claret_array *array)
{
    claret_dtype dtype = claret_array_dtype(array);
    if (claret_dtype_kind(dtype) > CLARET_KIND_FLOAT)
        fail("the data must be real numbers, not %s", claret_dtype_name(dtype));
    if (dtype == CLARET_F32) return claret_array_retain(array);
    claret_array *cast;
    check(claret_eval(&cast, claret_array_queue(array), "float32(a)",
                      CLARET_ARGS(CLARET_ARG("a", array))));
    return cast;
}
