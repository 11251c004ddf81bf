/* Claret: arrays and fused expressions on any OpenCL device.
 *
 * Conventions, for every header:
 * - A call that can fail returns a claret_status, zero for success; see error.h.
 * - Handles are counted. An out-pointer gives one reference, and is NULL after a failure; a getter
 *   lends. Releasing NULL does nothing, and any order of release is right.
 * - Any handle may be used from any thread.
 * - Outputs come first, and options last. Where a call writes a file, its path is the output.
 * - `_describe` lends a struct; `_get_info` and its kin fill the caller's, whose `size` is set.
 * - Options start with their size. Zero is the default in every field; NULL is all defaults.
 * - Names that end in an underscore serve the macros, and are not for callers.
 *
 * Raw OpenCL handles are in <claret/opencl.h>, which is not included here. */
#ifndef CLARET_CLARET_H
#define CLARET_CLARET_H

#include <claret/arrange.h>
#include <claret/array.h>
#include <claret/bits.h>
#include <claret/buffer.h>
#include <claret/bundle.h>
#include <claret/cache.h>
#include <claret/check.h>
#include <claret/common.h>
#include <claret/context.h>
#include <claret/device.h>
#include <claret/dlpack.h>
#include <claret/dtype.h>
#include <claret/einsum.h>
#include <claret/error.h>
#include <claret/eval.h>
#include <claret/event.h>
#include <claret/expr.h>
#include <claret/fft.h>
#include <claret/graph.h>
#include <claret/histogram.h>
#include <claret/host.h>
#include <claret/image.h>
#include <claret/index.h>
#include <claret/interp.h>
#include <claret/interrupt.h>
#include <claret/io.h>
#include <claret/iterative.h>
#include <claret/kernel.h>
#include <claret/linalg.h>
#include <claret/mapping.h>
#include <claret/ndimage.h>
#include <claret/norms.h>
#include <claret/operator.h>
#include <claret/ops.h>
#include <claret/pattern.h>
#include <claret/plan.h>
#include <claret/pool.h>
#include <claret/profile.h>
#include <claret/program.h>
#include <claret/queue.h>
#include <claret/random.h>
#include <claret/ranges.h>
#include <claret/sampler.h>
#include <claret/scan.h>
#include <claret/search.h>
#include <claret/select.h>
#include <claret/signal.h>
#include <claret/solvers.h>
#include <claret/sort.h>
#include <claret/sparse.h>
#include <claret/spectra.h>
#include <claret/statistics.h>
#include <claret/table.h>
#include <claret/transfer.h>
#include <claret/tuning.h>
#include <claret/ufunc.h>
#include <claret/value.h>
#include <claret/view.h>
#include <claret/workspace.h>

#endif
