"""Comparisons with Python's objects, and other libraries' arrays through DLPack."""

from typing import TYPE_CHECKING, Any

from claret import _core
from claret._core import Array

if TYPE_CHECKING:
    from claret._core import _DeviceLike


def compare_on_host(x: Array, other: object, equal: bool) -> Array:
    """x == other, or !=, for an object that no device holds, such as None or a Fraction."""
    host = x.get()
    return _core.asarray(host == other if equal else host != other, device=x.queue)[()]


def from_dlpack(x: Any, /, *, device: "_DeviceLike" = None, copy: bool | None = None) -> Array:
    """An Array from any library's array that has DLPack's protocol.

    It shares the memory if that is OpenCL's, and is otherwise a copy.
    """
    request: dict[str, Any] = {"max_version": (1, 0)}
    kind, _ = x.__dlpack_device__()
    if kind not in (1, 4):  # neither the host's nor OpenCL's
        request.update(dl_device=(1, 0), copy=False if copy is False else None)
    try:
        capsule = x.__dlpack__(**request)
    except TypeError:  # from before version 1.0
        capsule = x.__dlpack__()
    array = _core._from_capsule(capsule, device, copy)
    return _core.asarray(array, device=device, copy=False if copy is False else None)
