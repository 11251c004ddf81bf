"""PyOpenCL's Platform and Device, and get_platforms."""

import functools
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import claret
from claret import _core

from .._constants.device_keys import device_info, device_topology_type_amd, device_type
from .._constants.keys import platform_info
from .._errors import as_routine, invalid
from . import queries
from .queries import Handle, add_attributes, ask


def _version_of(text: str) -> tuple[int, int]:
    found = re.match(r"OpenCL (\d+)\.(\d+)", text)
    if not found:
        raise invalid("get_info", f"the version {text!r} does not have OpenCL's form")
    return int(found[1]), int(found[2])


class Platform(Handle):
    """One installed OpenCL driver, as `get_platforms` lists it."""

    _release_routine = ""
    name: str
    vendor: str
    version: str

    def __init__(self, handle: int) -> None:
        self._handle = handle

    def _raw(self) -> int:
        return self._handle

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Self:
        return known or cls(raw)

    def get_info(self, param: int) -> Any:
        """The answer to a query of `platform_info`."""
        return ask("clGetPlatformInfo", self._handle, param, _PLATFORM_DECODERS)

    def get_devices(self, device_type: int = device_type.ALL) -> list["Device"]:
        """A list of the platform's devices of a `device_type`, by default all."""
        own = [device for device in _all_devices() if device.platform == self]
        if device_type == _DEFAULT:
            return own[:1]
        return [device for device in own if device.type & device_type]

    def _get_cl_version(self) -> tuple[int, int]:
        return _version_of(self.version)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Platform) and other._handle == self._handle

    def __hash__(self) -> int:
        return self._handle

    def __repr__(self) -> str:
        return f"<pyopencl.Platform {self.name!r} at {self._handle:#x}>"


class Device(Handle):
    """An OpenCL device, with an attribute for each query of `device_info`.

    Its `_device` is Claret's, whose attributes of the same names have other meanings.
    """

    _release_routine = "clReleaseDevice"
    name: str
    vendor: str
    vendor_id: int
    version: str
    extensions: str
    type: int
    platform: Platform

    def __init__(self, device: claret.Device) -> None:
        self._device = device

    def _raw(self) -> int:
        return self._device.handle

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Self:
        return known or cls(claret.Device.from_handle(raw))

    def get_info(self, param: int) -> Any:
        """The answer to a query of `device_info`."""
        return ask("clGetDeviceInfo", self._device.handle, param, _DEVICE_DECODERS)

    @as_routine("clCreateSubDevices")
    def create_sub_devices(self, properties: Iterable[int]) -> list["Device"]:
        """Parts the device as a list of `device_partition_property` and values says."""
        handles = _core._sub_device_handles(self._device.handle, list(properties))
        return [Device.from_int_ptr(handle, retain=False) for handle in handles]

    @as_routine("clGetDeviceAndHostTimer")
    def device_and_host_timer(self) -> tuple[int, int]:
        """The device's clock and the host's at one moment, in nanoseconds."""
        return _core._device_timers(self._device.handle)

    def host_timer(self) -> int:
        """The host's clock as the device sees it, in nanoseconds."""
        return self.device_and_host_timer()[1]

    def _get_cl_version(self) -> tuple[int, int]:
        return _version_of(self.version)

    @property
    def hashable_model_and_version_identifier(self) -> tuple[str, str, int, str, str]:
        """A tuple that is equal for devices of one model and version."""
        return "v1", self.vendor, self.vendor_id, self.name, self.version

    @property
    def persistent_unique_id(self) -> tuple[str, str, int, str, str]:
        """The deprecated name of `hashable_model_and_version_identifier`."""
        message = "persistent_unique_id is now hashable_model_and_version_identifier"
        warnings.warn(message, DeprecationWarning, stacklevel=2)
        return self.hashable_model_and_version_identifier

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and other._device == self._device

    def __hash__(self) -> int:
        return hash(self._device)

    def __repr__(self) -> str:
        return f"<pyopencl.Device {self.name!r} on {self.platform.name!r} at {self._raw():#x}>"


@dataclass(slots=True)
class DeviceTopologyAmd:
    """Where a device sits on the PCI bus."""

    bus: int = 0
    device: int = 0
    function: int = 0
    type: int = device_topology_type_amd.PCIE


def _topology(answer: bytes) -> DeviceTopologyAmd:
    return DeviceTopologyAmd(answer[21], answer[22], answer[23], queries.number(answer[:4]))


def _for_keys(keys: type, decoder: queries.Decoder, names: str) -> dict[int, queries.Decoder]:
    return {getattr(keys, name): decoder for name in names.split()}


_DEFAULT = device_type.DEFAULT
_PLATFORM_DECODERS = {
    **_for_keys(platform_info, queries.text, "PROFILE VERSION NAME VENDOR EXTENSIONS"),
    platform_info.EXTENSIONS_WITH_VERSION: queries.name_versions,
}
_DEVICE_DECODERS = {
    **_for_keys(
        device_info,
        queries.text,
        "NAME VENDOR DRIVER_VERSION PROFILE VERSION EXTENSIONS OPENCL_C_VERSION BUILT_IN_KERNELS "
        "IL_VERSION BOARD_NAME_AMD SPIR_VERSIONS",
    ),
    **_for_keys(
        device_info,
        queries.words,
        "MAX_WORK_ITEM_SIZES PARTITION_PROPERTIES PARTITION_TYPE PARTITION_AFFINITY_DOMAIN "
        "GLOBAL_FREE_MEMORY_AMD",
    ),
    **_for_keys(
        device_info,
        queries.name_versions,
        "EXTENSIONS_WITH_VERSION ILS_WITH_VERSION BUILT_IN_KERNELS_WITH_VERSION "
        "OPENCL_C_ALL_VERSIONS OPENCL_C_FEATURES",
    ),
    device_info.SIMULTANEOUS_INTEROPS_INTEL: lambda answer: list(memoryview(answer).cast("I")),
    device_info.TOPOLOGY_AMD: _topology,
    device_info.PLATFORM: queries.handle_of(Platform),
    device_info.PARENT_DEVICE: queries.handle_of(Device.from_int_ptr),
}
add_attributes(Platform, platform_info)
add_attributes(Device, device_info)


@functools.cache
def device_for(device: claret.Device) -> Device:
    return Device(device)


def _all_devices() -> list[Device]:
    return [device_for(device) for device in claret.devices()]


@as_routine("clGetPlatformIDs")
def get_platforms() -> list[Platform]:
    """A list of every Platform on the machine."""
    return [Platform(handle) for handle in _core._platform_handles()]


@as_routine("clUnloadPlatformCompiler")
def unload_platform_compiler(platform: Platform) -> None:
    """Only a hint in OpenCL, and not taken: Claret may need the compiler for any operation."""


def get_cl_header_version() -> tuple[int, int]:
    """The version of OpenCL whose names the layer has, as a pair of numbers."""
    return 3, 0
