/* --profile, for the commands that run work on a queue. `word` is NULL without the option. */
#ifndef CLI_COMMON_PROFILE_H
#define CLI_COMMON_PROFILE_H

#include "common/options.h"

#define CLI_PROFILE_OPTION(word) ((cli_option){"--profile", NULL, word, CLI_MAY_TAKE_VALUE})

int cli_profile_check(const char *word);
/* The queue was opened with `.profile = word != NULL`. */
int cli_profile_report(const char *word, claret_queue *queue);

#endif
