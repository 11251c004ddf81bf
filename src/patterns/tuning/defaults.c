/* The built-in tuning values: the table of settings, and the presets for particular GPUs. */
#include "patterns/tuning/defaults.h"

#include "base/alloc.h"

#include <string.h>

#define GROUP(name, gpu, cpu, largest, multiple)                                                   \
    {#name, offsetof(clr_tuning, name), CLR_LEAST_GPU_GROUP, largest, multiple},
#define COUNT(name, gpu, cpu, largest, multiple)                                                   \
    {#name, offsetof(clr_tuning, name), 1, largest, multiple},
const clr_setting clr_tuning_settings[] = {CLR_TUNING_GROUPS(GROUP) CLR_TUNING_COUNTS(COUNT){0}};

/* Found on an H100. */
#define NVIDIA_VALUES                                                                              \
    "scan_group=512,scan_packs=16,select_group=512,histogram_group=512,short_sort_group=512,"      \
    "sort_items=32,pair_sort_group=384,pair_sort_items=20,product_rows=128,product_columns=256,"   \
    "long_row_group=1024"

const clr_tuning_preset clr_tuning_presets[] = {
    {"NVIDIA", "", "gpu-ptx", NVIDIA_VALUES},
    /* Only a test forces this shape, and then covers these values on any device. */
    {"", "", "gpu-lookback", NVIDIA_VALUES},
    {0},
};

const char *clr_tuning_shape_name(const clr_tuning *tuning)
{
    if (!tuning->gpu_shape) return "cpu";
    return tuning->inline_ptx ? "gpu-ptx" : tuning->looks_back ? "gpu-lookback" : "gpu";
}

static bool suits(const clr_tuning_preset *preset, const clr_tuning *tuning,
                  const claret_device_info *device)
{
    return strstr(device->vendor, preset->vendor) && strstr(device->name, preset->device) &&
           strcmp(preset->shape, clr_tuning_shape_name(tuning)) == 0;
}

void clr_tuning_set_defaults(clr_tuning *tuning, const clr_tuning_preset *presets,
                             const claret_device_info *device)
{
#define BY_CLASS(name, gpu, cpu, largest, multiple)                                                \
    tuning->name = (const int[]){cpu, gpu}[tuning->gpu_shape];
    CLR_TUNING_VALUES(BY_CLASS)
    for (int for_one_device = 0; for_one_device < 2; for_one_device++)
        for (const clr_tuning_preset *preset = presets; preset->vendor; preset++)
            if ((*preset->device != '\0') == for_one_device && suits(preset, tuning, device))
                clr_settings_apply(tuning, clr_tuning_settings, preset->values, "", NULL, 0);
}
