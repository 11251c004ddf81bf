/* Reading whole files, and replacing files atomically. */
#ifndef CLR_BASE_FILE_H
#define CLR_BASE_FILE_H

#include "base/text.h"

#include <stdio.h>

/* Appends the file to `text`. One longer than `limit` bytes is a limit error. */
CLARET_MUST_USE claret_status clr_file_read(clr_text *text, const char *path, size_t limit);
/* The same. When a signal breaks into a wait for a pipe, a failure of `on_signal` ends the read. */
CLARET_MUST_USE claret_status clr_file_read_checked(clr_text *text, const char *path, size_t limit,
                                                    claret_status (*on_signal)(void));

/* A file written beside its path and renamed over it, so that a reader sees the old or the new. */
typedef struct clr_new_file {
    FILE *stream;
    char *path;
    char *temporary; /* NULL for a pipe or a device, and empty while the file has no name */
} clr_new_file;

/* The file has no name until it is whole, so that a process that dies leaves nothing. On a file
 * system that cannot do that, it is PATH.XXXXXXXX.tmp. */
CLARET_MUST_USE claret_status clr_new_file_open(clr_new_file *file, const char *path);
/* Closes the file. It replaces the old one only when `status` and every write were good;
 * `durable` also makes it survive a power cut. Returns the first failure. */
CLARET_MUST_USE claret_status clr_new_file_close(clr_new_file *file, claret_status status,
                                                 bool durable);
/* Closes the file, and leaves the old one. */
void clr_new_file_discard(clr_new_file *file);

/* Like mkdir -p; new folders are private to the user. */
CLARET_MUST_USE claret_status clr_make_folders(const char *path);

/* Records "cannot ACTION PATH: " and errno's text. */
void clr_error_record_errno(const char *action, const char *path);
#define clr_fail_errno(action, path) (clr_error_record_errno(action, path), CLARET_ERROR_IO)

#endif
