/* The built-in values: a device class's, changed by its vendor's, changed by the device's own. */
#ifndef CLR_PATTERNS_TUNING_DEFAULTS_H
#define CLR_PATTERNS_TUNING_DEFAULTS_H

#include "base/settings.h"
#include "patterns/tuning/tuning.h"

/* The parameters, as fields of clr_tuning. */
extern const clr_setting clr_tuning_settings[];

typedef struct clr_tuning_preset {
    const char *vendor; /* part of its name; NULL ends a table */
    const char *device; /* part of its name; "" for all of the vendor's */
    const char *shape;  /* as in claret_tuning_info */
    const char *values; /* as in CLARET_TUNE */
} clr_tuning_preset;

extern const clr_tuning_preset clr_tuning_presets[];

const char *clr_tuning_shape_name(const clr_tuning *tuning);
/* Fills in the parameters of a tuning whose shape is set. */
void clr_tuning_set_defaults(clr_tuning *tuning, const clr_tuning_preset *presets,
                             const claret_device_info *device);

#endif
