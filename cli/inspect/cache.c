/* `claret cache`: shows or clears the cache of built programs. */
#include "common/commands.h"
#include "common/options.h"
#include "common/report.h"

#include <inttypes.h>

static const char help[] = "usage: claret cache [--clear]\n"
                           "\n"
                           "Shows where built programs are kept, and how many there are.\n"
                           "\n"
                           "Options:\n"
                           "  --clear   remove them first; each is built again when it is needed\n"
                           "\n"
                           "Examples:\n"
                           "  claret cache --clear\n"
                           "  CLARET_CACHE_DIR=/scratch/claret CLARET_CACHE_MB=100 claret cache\n";

int cli_cache(int argc, char **argv)
{
    const char *clear = NULL;
    const cli_option options[] = {{"--clear", NULL, &clear, false}, {0}};
    CLI_TRY(cli_parse(&argc, argv, &(cli_syntax){.help = help, .options = options}));
    if (clear) CLI_TRY(cli_check(claret_cache_clear()));
    claret_cache_info info = {.size = sizeof info};
    CLI_TRY(cli_check(claret_cache_get_info(&info)));
    printf("folder:   %s\n", *info.folder ? info.folder : "none");
    printf("programs: %" PRIu64 "\n", info.entries);
    printf("size:     %.1f of %" PRIu64 " MiB\n", (double)info.bytes / (1 << 20), info.limit >> 20);
    return CLI_OK;
}
