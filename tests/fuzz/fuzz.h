/* What the fuzz targets share. A target gives one input to a reader, and aborts on a finding. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "base/alloc.h"
#include "program/disk_cache.h"

#include <claret/claret.h>

/* The status is the reader's. A NUL follows the input. */
typedef claret_status fuzz_target(const char *input, size_t size);
fuzz_target fuzz_npy, fuzz_npz, fuzz_table, fuzz_tiff;              /* files.c */
fuzz_target fuzz_signature, fuzz_cache, fuzz_includes, fuzz_tuning; /* programs.c */
fuzz_target fuzz_expression, fuzz_declaration;                      /* texts.c */

/* targets.c */

/* libFuzzer's entry points. The first argument, --target=NAME, chooses the target. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
claret_status fuzz_run(const void *data, size_t size);

_Noreturn void fuzz_finding(const char *file, int line, const char *condition);
#define EXPECT(condition) ((condition) ? (void)0 : fuzz_finding(__FILE__, __LINE__, #condition))
/* Reads every byte, so that the sanitizer checks them. */
void touch(const void *bytes, size_t size);
void touch_string(const char *text);
/* Ends the text at its first form feed, and gives what follows that, or NULL. */
char *split_part(char *text);
/* Spoils paths that would lead out of the working folder. */
void confine_includes(char *source);

/* driver.c: a driver that checks the bounds of transfers, compiles nothing, and reads zeros. */

void start_stub_driver(void);
/* The queue is lent. The stub has a GPU and a CPU, for both shapes of each kernel. */
claret_queue *stub_queue(bool cpu);
/* What the driver reports of every kernel from now on. Each parameter has a line, of three digits
 * (address space, access, qualifiers), a type, a tab and a name. The text is lent. */
void set_stub_parameters(const char *lines);

#endif
