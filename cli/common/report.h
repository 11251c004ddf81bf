/* Failures, on standard error. Each function returns the exit status that goes with it. */
#ifndef CLI_COMMON_REPORT_H
#define CLI_COMMON_REPORT_H

#include <claret/claret.h>

/* CLI_DONE stops a command that has nothing more to do, and exits with 0. */
enum { CLI_OK = 0, CLI_FAILED = 1, CLI_USAGE = 2, CLI_DONE = -1 };

#define CLI_TRY(call)                                                                              \
    do {                                                                                           \
        int tried_ = (call);                                                                       \
        if (tried_) return tried_;                                                                 \
    } while (0)

void cli_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These are macros, so that static analysers see that their value is not zero. */
#define cli_fail(...) (cli_complain(__VA_ARGS__), CLI_FAILED)
#define cli_misuse(...) (cli_complain(__VA_ARGS__), CLI_USAGE)
#define cli_out_of_memory() cli_fail("out of memory")

/* Prints a compiler's messages. */
void cli_print_log(const char *log);
/* Reports the library's failure, if `status` is one. */
int cli_check(claret_status status);
/* Says so if the device has a stored tuning that cannot be used. */
void cli_warn_of_tuning(const claret_device *device);
/* Flushes standard output, and reports a failure to write it. */
int cli_check_output(void);

/* Prints a shape as NumPy does: (), (3,) or (3, 4). */
void cli_print_shape(claret_shape shape);
/* Prints text that came from a file, with its control characters replaced. */
void cli_print_safely(FILE *stream, const char *text);

#endif
