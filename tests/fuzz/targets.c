/* libFuzzer's entry points, which choose a target, and the helpers that all targets use. */
#include "fuzz.h"

#include <stdio.h>

static const struct {
    const char *option;
    fuzz_target *run;
} targets[] = {
#define TARGET(name) {"--target=" #name, fuzz_##name},
    TARGET(expression) TARGET(declaration) TARGET(signature) TARGET(npy) TARGET(npz) TARGET(table)
        TARGET(tiff) TARGET(cache) TARGET(includes) TARGET(tuning)
#undef TARGET
};

static fuzz_target *chosen;

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    for (size_t i = 0; i < CLR_COUNT(targets) && *argc > 1; i++)
        if (strcmp((*argv)[1], targets[i].option) == 0) chosen = targets[i].run;
    if (!chosen) {
        fputs("the first argument is one of:\n", stderr);
        for (size_t i = 0; i < CLR_COUNT(targets); i++)
            fprintf(stderr, "  %s\n", targets[i].option);
        exit(2);
    }
    setenv("CLARET_CACHE_MB", "0", 1);
    setenv("CLARET_CACHE_DIR", "../cache", 1);
    start_stub_driver();
    return 0;
}

claret_status fuzz_run(const void *data, size_t size)
{
    char *input = clr_strndup(size ? data : "", size);
    EXPECT(input);
    clr_error_record("%s", "");
    claret_status status = chosen(input, size);
    EXPECT(!status || *claret_error_message());
    EXPECT(status != CLARET_ERROR_DRIVER);
    free(input);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run(data, size);
    return 0;
}

void fuzz_finding(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: expected %s; the last error is: %s\n", file, line, condition,
            claret_error_message());
    abort();
}

void touch(const void *bytes, size_t size)
{
    static char sink[1 << 16];
    /* The call goes through a pointer, or the compiler would drop the copy. */
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    for (size_t at = 0; at < size; at += sizeof sink)
        copy(sink, (const char *)bytes + at, CLR_MIN(size - at, sizeof sink));
}

void touch_string(const char *text)
{
    touch(text, strlen(text));
}

char *split_part(char *text)
{
    char *mark = text ? strchr(text, '\f') : NULL;
    if (!mark) return NULL;
    *mark = '\0';
    return mark + 1;
}

void confine_includes(char *source)
{
    for (char *at = source; *at; at++)
        if (at[1] == '/' && strchr("\"<.", *at)) at[1] = '_';
}
