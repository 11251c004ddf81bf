/* The --profile option: prints a queue's timings as a table, or saves them as a trace. */
#include "common/profile.h"

#include "common/report.h"

#include <string.h>

static bool wants_table(const char *word)
{
    return strcmp(word, "--profile") == 0;
}

int cli_profile_check(const char *word)
{
    if (!word || wants_table(word)) return CLI_OK;
    const char *suffix = strrchr(word, '.');
    if (suffix && strcmp(suffix, ".json") == 0) return CLI_OK;
    return cli_misuse("--profile= takes a file that ends in .json, not '%s'", word);
}

static int print_profile(const claret_profile *profile)
{
    char *table;
    CLI_TRY(cli_check_output()); /* the results come first on a terminal that shows both */
    CLI_TRY(cli_check(claret_profile_table(&table, profile)));
    fputs(table, stderr);
    claret_free(table);
    return CLI_OK;
}

int cli_profile_report(const char *word, claret_queue *queue)
{
    if (!word) return CLI_OK;
    claret_profile *profile;
    CLI_TRY(cli_check(claret_profile_take(&profile, CLARET_QUEUES(queue))));
    int status = wants_table(word) ? print_profile(profile)
                                   : cli_check(claret_profile_save_trace(word, profile));
    claret_profile_release(profile);
    return status;
}
