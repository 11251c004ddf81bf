/* The `claret bench` command. */
#ifndef CLI_BENCH_H
#define CLI_BENCH_H

/* argv[0] is "bench". Returns the exit status. */
int cli_bench(int argc, char **argv);

#endif
