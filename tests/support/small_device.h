/* A library that stands before OpenCL, linked or by LD_PRELOAD, and makes each device pass for a
 * small GPU. CLARET_SMALL_DEVICE lists its limits, such as "group=64 local=16384 no-fp64 no-images
 * no-atomics64". It refuses the launches, and the source, that such a device would. With
 * "build-seconds=3" each build takes that much longer. */
#ifndef TESTS_SMALL_DEVICE_H
#define TESTS_SMALL_DEVICE_H

/* The launches refused so far. */
long small_device_refusals(void);

#endif
