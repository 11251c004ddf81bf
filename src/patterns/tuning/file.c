/* Reads and writes the file that holds a device's tuned values. */
#include "patterns/tuning/file.h"

#include "base/file.h"
#include "base/text.h"
#include "patterns/tuning/defaults.h"
#include "program/cache_folder.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define SIGNATURE "claret tuning "
#define VERSION "1"
#define LAST_LINE "end"
enum { MOST_BYTES = 64 << 10 };

void clr_tuning_file_path(char path[PATH_MAX], const claret_device *device, const char *shape)
{
    /* A part of a device has the same name as the whole. */
    const uint32_t *units = &device->capabilities.info.compute_units;
    clr_hash key = clr_hash_more(device->identity, units, sizeof *units);
    char folder[PATH_MAX];
    if (!clr_cache_folder(folder, NULL) ||
        snprintf(path, PATH_MAX, "%s/%016" PRIx64 "-%s.tuning", folder, key.low, shape) >= PATH_MAX)
        *path = '\0';
}

static void add_line(clr_text *text, const char *key, const char *value)
{
    clr_text_printf(text, "%s ", key);
    for (const char *at = value; *at; at++)
        clr_text_add_bytes(text, (unsigned char)*at < ' ' ? " " : at, 1);
    clr_text_add(text, "\n");
}

static void add_heading(clr_text *text, const claret_device *device, const clr_tuning *tuning)
{
    clr_text_add(text, SIGNATURE VERSION "\n");
    add_line(text, "device", device->capabilities.info.name);
    add_line(text, "driver", device->capabilities.info.driver_version);
    add_line(text, "shape", clr_tuning_shape_name(tuning));
}

static claret_status damaged(const char *path, const char *how)
{
    return clr_fail(CLARET_ERROR_VALUE, "%s: %s", path, how);
}

static claret_status read_values(clr_tuning *tuning, char *lines, const char *path)
{
    char complaint[CLR_MESSAGE_SIZE];
    for (char *end; strcmp(lines, LAST_LINE "\n") != 0; lines = end + 1) {
        end = strchr(lines, '\n');
        if (!end) return damaged(path, "it is cut short");
        *end = '\0';
        if (!clr_settings_apply(tuning, clr_tuning_settings, lines, path, complaint,
                                sizeof complaint))
            return clr_fail(CLARET_ERROR_VALUE, "%s", complaint);
    }
    return CLARET_OK;
}

static claret_status parse(clr_tuning *tuning, clr_text *text, const char *heading,
                           const char *path)
{
    const char *all = clr_text_string(text);
    if (strlen(all) != text->length || !clr_starts_with(all, SIGNATURE))
        return damaged(path, "it is not a tuning file");
    if (clr_starts_with(heading, all)) return damaged(path, "it is cut short");
    if (!clr_starts_with(all, SIGNATURE VERSION "\n"))
        return damaged(path, "its format is not version " VERSION);
    if (!clr_starts_with(all, heading))
        return damaged(path, "it is for another device, driver or shape");
    return read_values(tuning, text->data + strlen(heading), path);
}

claret_status clr_tuning_file_read(clr_tuning *tuning, bool *found, const char *path,
                                   const claret_device *device)
{
    struct stat about;
    *found = false;
    if (stat(path, &about) != 0)
        return errno == ENOENT || errno == ENOTDIR ? CLARET_OK : clr_fail_errno("read", path);
    if (!S_ISREG(about.st_mode)) return damaged(path, "it is not a regular file");
    clr_text text = {0}, heading = {0};
    clr_tuning read = *tuning;
    add_heading(&heading, device, tuning);
    claret_status status = clr_text_status(&heading);
    if (!status) status = clr_file_read(&text, path, MOST_BYTES);
    if (!status) status = parse(&read, &text, clr_text_string(&heading), path);
    clr_text_free(&text);
    clr_text_free(&heading);
    if (!status) *tuning = read;
    *found = !status;
    return status;
}

static claret_status replace(const char *path, const clr_text *text)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    CLR_TRY(clr_make_folders(folder));
    clr_new_file file;
    CLR_TRY(clr_new_file_open(&file, path));
    fputs(clr_text_string(text), file.stream);
    return clr_new_file_close(&file, CLARET_OK, true);
}

claret_status clr_tuning_file_write(const char *path, const claret_device *device,
                                    const clr_tuning *tuning, const clr_tuning *built_in)
{
    if (!*path)
        return clr_fail(CLARET_ERROR_IO, "there is no folder for the tuning; set CLARET_CACHE_DIR");
    clr_text text = {0};
    add_heading(&text, device, tuning);
    for (const clr_setting *setting = clr_tuning_settings; setting->name; setting++)
        if (clr_setting_of(tuning, setting) != clr_setting_of(built_in, setting))
            clr_text_printf(&text, "%s=%d\n", setting->name, clr_setting_of(tuning, setting));
    clr_text_add(&text, LAST_LINE "\n");
    claret_status status = clr_text_status(&text);
    if (!status) status = replace(path, &text);
    clr_text_free(&text);
    return status;
}
