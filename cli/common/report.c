/* Prints the tool's error messages and warnings, and turns the library's statuses into exit
 * statuses. */
#include "common/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

void cli_complain(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("claret: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
}

void cli_print_log(const char *log)
{
    if (*log) fprintf(stderr, "%s%s", log, log[strlen(log) - 1] == '\n' ? "" : "\n");
}

int cli_check(claret_status status)
{
    if (!status) return CLI_OK;
    /* The message goes on with as much of the log as it has room for. */
    const char *message = claret_error_message(), *log = claret_error_log();
    cli_complain("%.*s", (int)(*log ? strcspn(message, "\n") : strlen(message)), message);
    cli_print_log(log);
    return CLI_FAILED;
}

void cli_warn_of_tuning(const claret_device *device)
{
    claret_tuning_info info = {.size = sizeof info};
    if (claret_tuning_get_info(&info, device) || !info.problem) return;
    fputs("claret: ignoring the stored tuning: ", stderr);
    cli_print_safely(stderr, info.problem);
    fputs("; 'claret tune' replaces it, and 'claret tune --reset' removes it\n", stderr);
}

int cli_check_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) return CLI_OK;
    /* A reader such as `head` has seen all that it wants. */
    if (errno == EPIPE) return CLI_FAILED;
    return cli_fail("cannot write the output: %s", strerror(errno));
}

void cli_print_shape(claret_shape shape)
{
    putchar('(');
    for (size_t i = 0; i < shape.ndim; i++)
        printf("%s%" PRId64, i ? ", " : "", shape.dims[i]);
    fputs(shape.ndim == 1 ? ",)" : ")", stdout);
}

void cli_print_safely(FILE *stream, const char *text)
{
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == 0x7F ? '?' : *text, stream);
}
