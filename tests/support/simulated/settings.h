/* What the parts of the simulated device share. */
#ifndef TESTS_SIMULATED_SETTINGS_H
#define TESTS_SIMULATED_SETTINGS_H

#include "driver/opencl.h"

#include <dlfcn.h>

extern void *simulated_loader;
#define REAL(name) ((__typeof__(name) *)dlsym(simulated_loader, #name))

/* What follows the word in CLARET_SMALL_DEVICE, or NULL. */
const char *simulated_setting(const char *word);

/* The name that the imitated driver gives for that key of a device, or NULL. */
const char *imitated_name(cl_device_info key);
cl_int answer_with_text(const char *text, size_t room, void *value, size_t *used);
/* These come before each build and each launch. */
void imitate_build(cl_program program, const cl_device_id *devices);
void imitate_launch(cl_command_queue queue);

#endif
