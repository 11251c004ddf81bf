/* The signals that bear on writing a file. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/* Before a driver is loaded, since some install handlers of their own. */
void cli_prepare_signals(void);

/* Between these two, Ctrl-C, SIGTERM and SIGHUP interrupt the library, which can then remove a
 * temporary file that has a name. The second ends the process by the signal that came. */
void cli_catch_stop_signals(void);
void cli_obey_stop_signals(void);

#endif
