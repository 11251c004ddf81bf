/* Parses text such as name=value,name=value into the whole-number fields of a struct. */
#include "base/settings.h"

#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

enum { MOST_DIGITS = 10, MOST_QUOTED = 80 };

const clr_setting *clr_setting_find(const clr_setting *table, const char *name, size_t length)
{
    for (; table->name; table++)
        if (strlen(table->name) == length && memcmp(table->name, name, length) == 0) return table;
    return NULL;
}

bool clr_setting_allows(const clr_setting *setting, long long value)
{
    if (value < setting->least || value > setting->largest) return false;
    return setting->multiple ? value % setting->multiple == 0 : !(value & (value - 1));
}

/* -1 for anything else than a number. */
static long long read_value(const char *text, size_t length)
{
    size_t digits = strspn(text, "0123456789");
    if (!digits || digits > MOST_DIGITS || digits + 1 < length) return -1;
    long long value = strtoll(text, NULL, 10);
    if (digits == length) return value;
    return text[digits] == 'K' ? value << 10 : text[digits] == 'M' ? value << 20 : -1;
}

static bool apply_item(void *target, const clr_setting *table, const char *item, size_t length)
{
    size_t name_length = strcspn(item, "=,");
    const clr_setting *setting = clr_setting_find(table, item, name_length);
    if (!setting || name_length == length) return false;
    long long value = read_value(item + name_length + 1, length - name_length - 1);
    if (!clr_setting_allows(setting, value)) return false;
    clr_setting_put(target, setting, (int)value);
    return true;
}

bool clr_settings_apply(void *target, const clr_setting *table, const char *list,
                        const char *origin, char *complaint, size_t room)
{
    for (const char *at = list; at && *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        if (!apply_item(target, table, at, length)) {
            snprintf(complaint, room,
                     "%s: \"%.*s\" does not set a known name to a value that it may take", origin,
                     (int)CLR_MIN(length, MOST_QUOTED), at);
            return false;
        }
        at += length;
    }
    return true;
}
