/* Raw OpenCL handles, in both directions. Wrapping takes a reference of its own; getters lend. */
#ifndef CLARET_OPENCL_H
#define CLARET_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <claret/event.h>
#include <claret/queue.h>

CLARET_BEGIN_DECLS

CLARET_CALL claret_device_wrap(const claret_device **out, cl_device_id device);
/* One cl_context has one claret_context, however often it is wrapped. */
CLARET_CALL claret_context_wrap(claret_context **out, cl_context context);
/* In-order or out-of-order. Of the options, only the pool and the allocator apply. It never defers
 * its work. */
CLARET_CALL claret_queue_wrap(claret_queue **out, cl_command_queue queue,
                              const claret_queue_options *options);
/* A buffer or a sub-buffer. Claret orders its own work on it; order yours by using the same
 * in-order queue, or by waiting. */
CLARET_CALL claret_buffer_wrap(claret_buffer **out, cl_mem buffer);

CLARET_API cl_device_id claret_device_cl(const claret_device *device);
/* The driver's answer for any key, a vendor's too. Free it with claret_free. */
CLARET_CALL claret_device_query(void **answer, size_t *bytes, const claret_device *device,
                                cl_device_info key);
CLARET_API cl_context claret_context_cl(const claret_context *context);
/* Starts the queue's deferred work, and from then on it defers none. */
CLARET_API cl_command_queue claret_queue_cl(const claret_queue *queue);
/* The same handle, for clGetCommandQueueInfo alone. The queue goes on deferring its work. */
CLARET_API cl_command_queue claret_queue_cl_to_query(const claret_queue *queue);
/* The memory, for your own commands on `queue`: those that you enqueue next follow Claret's earlier
 * work on the buffer, and precede its later work and any reuse by a pool. Ask again after Claret
 * has used the buffer. Gives NULL for zero bytes. A sub-buffer has a handle only where its offset
 * is aligned as the device asks. From then on no work on the buffer is deferred. */
CLARET_CALL claret_buffer_cl(cl_mem *out, claret_buffer *buffer, claret_queue *queue);

/* As for buffers. */
CLARET_CALL claret_image_wrap(claret_image **out, cl_mem image);
CLARET_CALL claret_image_cl(cl_mem *out, claret_image *image, claret_queue *queue);
CLARET_CALL claret_sampler_wrap(claret_sampler **out, cl_sampler sampler);
CLARET_API cl_sampler claret_sampler_cl(const claret_sampler *sampler);

/* Commands that wait for a wrapped event are held back until it ends, as for a user event. */
CLARET_CALL claret_event_wrap(claret_event **out, cl_event event);
/* For a command that the driver does not have yet, this is a user event that ends with it. That one
 * completes even after a failure, which drivers cannot be told safely. */
CLARET_CALL claret_event_cl(cl_event *out, claret_event *event);

/* One that is built for the queue's device. */
CLARET_CALL claret_program_wrap(claret_program **out, claret_queue *queue, cl_program program);
CLARET_API cl_program claret_program_cl(const claret_program *program);
/* From then on every launch sets all of the arguments, and not only those that have changed. */
CLARET_API cl_kernel claret_kernel_cl(const claret_kernel *kernel);

/* A function, such as "clGetDeviceInfo", of the OpenCL library that these handles belong to. Cast
 * it to its own type. */
typedef void claret_opencl_function(void);
CLARET_CALL claret_opencl_find(claret_opencl_function **out, const char *name);

CLARET_END_DECLS

#endif
