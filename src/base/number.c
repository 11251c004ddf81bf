/* Reads and writes numbers and letters as the C locale does, whatever the process has set. */
#include "base/number.h"

#include <pthread.h>
#include <stdlib.h>

static locale_t c_locale;
static pthread_once_t c_locale_once = PTHREAD_ONCE_INIT;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t clr_use_c_locale(void)
{
    pthread_once(&c_locale_once, create_c_locale);
    return uselocale(c_locale);
}

double clr_strtod(const char *text, char **end)
{
    locale_t old = clr_use_c_locale();
    double value = strtod(text, end);
    uselocale(old);
    return value;
}
