/* The tool's commands. Each takes its own name as argv[0], and returns the exit status. */
#ifndef CLI_COMMON_COMMANDS_H
#define CLI_COMMON_COMMANDS_H

int cli_bench(int argc, char **argv);
int cli_build(int argc, char **argv);
int cli_cache(int argc, char **argv);
int cli_check_driver(int argc, char **argv);
int cli_devices(int argc, char **argv);
int cli_eval(int argc, char **argv);
int cli_info(int argc, char **argv);
int cli_run(int argc, char **argv);
int cli_tune(int argc, char **argv);

#endif
