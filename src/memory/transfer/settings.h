/* The settings of the environment variable CLARET_STAGING, which say how bytes go through pinned
 * memory. docs/reference/memory.md describes them. */
#ifndef CLR_MEMORY_TRANSFER_SETTINGS_H
#define CLR_MEMORY_TRANSFER_SETTINGS_H

enum { CLR_SETTING_UNSET = -1 };

typedef struct clr_transfer_settings {
    int from;                 /* the smallest transfer that goes in chunks; it may be unset */
    int chunk;                /* bytes */
    int threads;              /* that copy chunks; 0 turns chunks off */
    int huge_pages, prefault; /* what is done to fresh pages that a download will fill */
    int pin_small;   /* whether small downloads go through pinned memory; it may be unset */
    char error[256]; /* what is wrong with the variable, or empty */
} clr_transfer_settings;

const clr_transfer_settings *clr_transfer_settings_get(void);

#endif
