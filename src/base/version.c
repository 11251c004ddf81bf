/* Reports the library's version. */
#include <claret/common.h>

const char *claret_version(void)
{
    return CLARET_VERSION;
}
