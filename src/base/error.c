/* Keeps each thread's last error, with its message, and lets callers add to it. */
#include "base/error.h"

#include "base/number.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local clr_error_detail last;

/* A log and then its source have any length, so they are on the heap, and freed with the thread. */
static pthread_key_t log_key;
static bool has_log_key;
static pthread_once_t log_key_once = PTHREAD_ONCE_INIT;

static void create_log_key(void)
{
    has_log_key = pthread_key_create(&log_key, free) == 0;
}

static void format_plainly(char *out, size_t size, const char *format, va_list args)
{
    locale_t old = clr_use_c_locale();
    vsnprintf(out, size, format, args);
    uselocale(old);
}

void clr_error_record(const char *format, ...)
{
    char message[CLR_MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    format_plainly(message, sizeof message, format, args);
    va_end(args);
    memcpy(last.message, message, strlen(message) + 1);
    last.opencl_code = last.system_code = 0;
    last.has_offset = last.has_log = false;
}

void clr_error_prefix(const char *format, ...)
{
    char message[CLR_MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    format_plainly(message, sizeof message, format, args);
    va_end(args);
    size_t length = strlen(message);
    snprintf(message + length, sizeof message - length, "%s", last.message);
    memcpy(last.message, message, strlen(message) + 1);
}

void clr_error_append(const char *format, ...)
{
    size_t length = strlen(last.message);
    va_list args;
    va_start(args, format);
    format_plainly(last.message + length, sizeof last.message - length, format, args);
    va_end(args);
}

void clr_error_set_opencl_code(int code)
{
    last.opencl_code = code;
}

void clr_error_set_errno(int number)
{
    last.system_code = number;
}

void clr_error_set_offset(int64_t offset)
{
    last.has_offset = true;
    last.offset = offset;
}

void clr_error_set_log(const char *log, const char *source)
{
    pthread_once(&log_key_once, create_log_key);
    char *copy = has_log_key ? malloc(strlen(log) + strlen(source) + 2) : NULL;
    if (!copy) return;
    stpcpy(stpcpy(copy, log) + 1, source);
    char *old = pthread_getspecific(log_key);
    last.has_log = pthread_setspecific(log_key, copy) == 0;
    free(last.has_log ? old : copy);
}

static void copy_detail(clr_error_detail *to, const clr_error_detail *from)
{
    memcpy(to, from, offsetof(clr_error_detail, message) + strlen(from->message) + 1);
}

void clr_error_save(clr_error_detail *saved)
{
    copy_detail(saved, &last);
}

void clr_error_restore(const clr_error_detail *saved)
{
    copy_detail(&last, saved);
}

const char *claret_error_message(void)
{
    return last.message;
}

const char *claret_error_log(void)
{
    return last.has_log ? pthread_getspecific(log_key) : "";
}

const char *claret_error_source(void)
{
    const char *log = claret_error_log();
    return last.has_log ? log + strlen(log) + 1 : "";
}

int claret_error_opencl_code(void)
{
    return last.opencl_code;
}

int claret_error_errno(void)
{
    return last.system_code;
}

int64_t claret_error_offset(void)
{
    return last.has_offset ? last.offset : -1;
}

claret_status claret_error_set(claret_status status, const char *message)
{
    return clr_fail(status, "%s", message ? message : claret_status_name(status));
}

const char *claret_status_name(claret_status status)
{
    static const char *const names[] = {
        [CLARET_OK] = "success",
        [CLARET_ERROR_VALUE] = "value error",
        [CLARET_ERROR_TYPE] = "type error",
        [CLARET_ERROR_INDEX] = "index error",
        [CLARET_ERROR_OVERFLOW] = "overflow",
        [CLARET_ERROR_SYNTAX] = "syntax error",
        [CLARET_ERROR_NAME] = "unknown name",
        [CLARET_ERROR_LIMIT] = "past a limit",
        [CLARET_ERROR_LINALG] = "linear algebra error",
        [CLARET_ERROR_MEMORY] = "out of memory",
        [CLARET_ERROR_NO_DEVICE] = "no device",
        [CLARET_ERROR_UNSUPPORTED] = "unsupported",
        [CLARET_ERROR_BUILD] = "build failure",
        [CLARET_ERROR_IO] = "file error",
        [CLARET_ERROR_FORMAT] = "format error",
        [CLARET_ERROR_DRIVER] = "driver error",
        [CLARET_ERROR_INTERRUPTED] = "interrupted",
        [CLARET_ERROR_CALLER] = "caller's error",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
