/* Handling of the signals that can interrupt the writing of a file. */
#ifndef CLI_COMMON_SIGNALS_H
#define CLI_COMMON_SIGNALS_H

#include <stdbool.h>

/* Call this before a driver is loaded, since some drivers install handlers of their own. */
void cli_prepare_signals(void);

/* Between these two, Ctrl-C, SIGTERM and SIGHUP interrupt the library, which can then remove a
 * temporary file that has a name. The second ends the process by the signal that came. */
void cli_catch_stop_signals(void);
void cli_obey_stop_signals(void);
/* Whether one has been caught, for a loop whose waits are too short to notice. */
bool cli_is_stopping(void);

#endif
