"""What a device can do, and estimates of how it does it."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .._constants.device_keys import (
    device_info,
    device_local_mem_type,
    device_svm_capabilities,
    device_type,
)
from .._constants.keys import kernel_work_group_info
from .._errors import Error
from .._kernel.programs import Program
from .._runtime.contexts import Context
from .._runtime.devices import Device, Platform


class CLCharacterizationWarning(UserWarning):
    """An answer about a device is only a guess."""


def _optional(dev: Device, key: int) -> int | None:
    """The answer to a query that not every driver knows."""
    try:
        return int(dev.get_info(key))
    except Error:
        return None


def _guess(what: str, dev: Device, value: int) -> int:
    warnings.warn(f"{what} of {dev.name} is a guess", CLCharacterizationWarning, stacklevel=3)
    return value


def has_double_support(dev: Device) -> bool:
    """Whether the device computes in float64."""
    return "cl_khr_fp64" in dev.extensions.split()


def has_amd_double_support(dev: Device) -> bool:
    """Whether the device has the extension `cl_amd_fp64`."""
    return "cl_amd_fp64" in dev.extensions.split()


def _has_svm(dev: Device, wanted: int) -> bool:
    return (_optional(dev, device_info.SVM_CAPABILITIES) or 0) & wanted == wanted


def has_coarse_grain_buffer_svm(dev: Device) -> bool:
    """Whether the device has shared virtual memory that the host maps."""
    return _has_svm(dev, device_svm_capabilities.COARSE_GRAIN_BUFFER)


def has_fine_grain_buffer_svm(dev: Device) -> bool:
    """Whether the device has shared virtual memory that needs no mapping."""
    return _has_svm(dev, device_svm_capabilities.FINE_GRAIN_BUFFER)


def has_fine_grain_buffer_svm_atomics(dev: Device) -> bool:
    """False on any device: Claret does not ask for atomics when it allocates."""
    return False


def has_fine_grain_system_svm(dev: Device) -> bool:
    """False on any device: Claret's kernels take only memory that it has allocated."""
    return False


def has_fine_grain_system_svm_atomics(dev: Device) -> bool:
    """False on any device, as `has_fine_grain_system_svm` is."""
    return False


def nv_compute_capability(dev: Device) -> tuple[int, int] | None:
    """The compute capability as (major, minor), or None for a device that has none."""
    major = _optional(dev, device_info.COMPUTE_CAPABILITY_MAJOR_NV)
    minor = _optional(dev, device_info.COMPUTE_CAPABILITY_MINOR_NV)
    return None if major is None or minor is None else (major, minor)


def get_pocl_version(
    platform: Platform, fallback_value: tuple[int, int] | None = None
) -> tuple[int, int] | None:
    """PoCL's version; None on another platform, and the fallback if it cannot be read."""
    if platform.name != "Portable Computing Language":
        return None
    found = re.search(r"pocl (\d+)\.(\d+)", platform.version, re.IGNORECASE)
    return (int(found[1]), int(found[2])) if found else fallback_value


def has_src_build_cache(dev: Device) -> bool | None:
    """Whether the driver keeps what it builds; None where that is not known."""
    return True if get_pocl_version(dev.platform, (0, 0)) or nv_compute_capability(dev) else None


def has_struct_arg_count_bug(dev: Device, ctx: Context | None = None) -> bool:
    """Never true: that fault was in PoCL up to 0.13 and on macOS, where Claret does not run."""
    return False


def get_fast_inaccurate_build_options(dev: Device) -> list[str]:
    """A list of the compiler's flags that give up exact rounding for speed."""
    return ["-cl-mad-enable", "-cl-fast-relaxed-math", "-cl-no-signed-zeros"]


def get_simd_group_size(dev: Device, type_size: int) -> int | None:
    """How many work-items run in step: a warp or a wavefront. None where that is not known."""
    for key in (device_info.WARP_SIZE_NV, device_info.WAVEFRONT_WIDTH_AMD):
        if width := _optional(dev, key):
            return width
    return 1 if dev.type & device_type.CPU else None


def reasonable_work_group_size_multiple(dev: Device, ctx: Context | None = None) -> int:
    """What the size of a work-group is best a multiple of."""
    if warp := _optional(dev, device_info.WARP_SIZE_NV):
        return warp
    source = "kernel void probe(global int *x) { x[get_global_id(0)] = 0; }"
    kernel = Program(ctx or Context([dev]), source).build(devices=[dev]).all_kernels()[0]
    key = kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    return int(kernel.get_work_group_info(key, dev))


def usable_local_mem_size(dev: Device, nargs: int | None = None) -> int:
    """The bytes of local memory that a kernel may use.

    NVIDIA's first generation kept a kernel's arguments there too.
    """
    size = int(dev.get_info(device_info.LOCAL_MEM_SIZE))
    if (nv_compute_capability(dev) or (2, 0)) < (2, 0):
        return size - 16 - (256 if nargs is None else 4 * nargs)
    return size


def simultaneous_work_items_on_local_access(dev: Device) -> int:
    """How many work-items reach local memory together, and so may conflict."""
    if generation := nv_compute_capability(dev):
        return 16 if generation < (2, 0) else 32
    return 1 if dev.type & device_type.CPU else _guess("the access width", dev, 32)


def local_memory_access_granularity(dev: Device) -> int:
    """The bytes in a bank."""
    return 4


def local_memory_bank_count(dev: Device) -> int:
    """The number of banks of local memory, or a guess with a warning."""
    if generation := nv_compute_capability(dev):
        return 16 if generation < (2, 0) else 32
    if dev.get_info(device_info.LOCAL_MEM_TYPE) == device_local_mem_type.GLOBAL:
        raise RuntimeError(f"the local memory of {dev.name} is cache, which has no banks")
    return _optional(dev, device_info.LOCAL_MEM_BANKS_AMD) or _guess("the bank count", dev, 32)


def why_not_local_access_conflict_free(
    dev: Device,
    itemsize: int,
    array_shape: Sequence[int],
    array_stored_shape: Sequence[int] | None = None,
) -> tuple[int, str | None]:
    """The most work-items that meet in one bank, and why, when each takes one element.

    They may run through the array with any of its axes fastest.
    """
    banks, bank_bytes = local_memory_bank_count(dev), local_memory_access_granularity(dev)
    together = simultaneous_work_items_on_local_access(dev)
    stored = array_stored_shape or array_shape
    places = np.arange(math.prod(stored)).reshape(stored)[tuple(map(slice, array_shape))]
    worst, reason = 1, None
    for axis in range(places.ndim):
        words = (np.moveaxis(places, axis, -1).ravel() * itemsize // bank_bytes).tolist()
        for first in range(0, len(words), together):
            group = Counter(word % banks for word in set(words[first : first + together]))
            bank, count = group.most_common(1)[0]
            if count > worst:
                worst, reason = count, f"along axis {axis}, {count} work-items meet in bank {bank}"
    return worst, reason
