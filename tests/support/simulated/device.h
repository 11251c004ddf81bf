/* A library that stands before OpenCL, linked or by LD_PRELOAD, and makes each device pass for
 * another GPU. It refuses the launches, and the source, that such a device would.
 * CLARET_SMALL_DEVICE describes it, with any of these words:
 *
 *   group=64 local=16384     the device's limits
 *   kernel-group=32          each kernel's own limit
 *   warp=16                  the multiple of work-items that it prefers
 *   no-fp64 no-images no-atomics64
 *   build-seconds=3          each build takes that much longer
 *   as=rocm                  AMD's names; larger groups for a kernel that requires them; no grid
 *                            of 2^32
 *   as=rusticl               work starts only at a flush or a wait; kernels retain their buffers
 *   as=intel                 releasing memory waits for the queue; a program lists the kernels of
 *                            its first device
 *   version=7                a release of the driver that nobody has tested
 *
 * CLARET_PLANTED_FAULT, as "old=>new", changes the text of every program, as a faulty compiler
 * might. Several are parted by "||". */
#ifndef TESTS_SIMULATED_DEVICE_H
#define TESTS_SIMULATED_DEVICE_H

/* The launches refused so far. */
long small_device_refusals(void);
long small_device_flushes(void);

#endif
