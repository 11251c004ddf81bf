"""The _enqueue functions under enqueue_copy, which take their arguments by position.

Programs from the time when these were public still call them, with the underscore added.
"""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from .._runtime.events import enqueue_barrier, enqueue_marker
from .copies import enqueue_copy, enqueue_fill_buffer, enqueue_svm_memfill
from .svm import enqueue_svm_map, enqueue_svm_migrate_mem, enqueue_svm_unmap

_BOX = "buffer_origin host_origin region"
_BOX_OPTIONS: dict[str, Any] = {"buffer_pitches": None, "host_pitches": None}
_PITCHES: dict[str, Any] = {"row_pitch": 0, "slice_pitch": 0}
_AFTER: dict[str, Any] = {"wait_for": None}
_BLOCKING: dict[str, Any] = {"wait_for": None, "is_blocking": True}


def _copy(dest: str, source: str, required: str, optional: dict[str, Any]) -> Callable[..., Any]:
    """A function with these parameters after the queue, two of which name the operands."""
    defaults = dict.fromkeys(["queue", *required.split()], Parameter.empty) | optional
    kind = Parameter.POSITIONAL_OR_KEYWORD
    signature = Signature([Parameter(name, kind, default=v) for name, v in defaults.items()])

    def command(*args: Any, **kwargs: Any) -> Any:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        given = bound.arguments
        if "row_pitch" in given:
            given["pitches"] = given.pop("row_pitch"), given.pop("slice_pitch")
        return enqueue_copy(given.pop("queue"), given.pop(dest), given.pop(source), **given)

    vars(command)["__signature__"] = signature
    return command


COMMANDS: dict[str, Callable[..., Any]] = {
    "_enqueue_read_buffer": _copy("hostbuf", "mem", "mem hostbuf", {"src_offset": 0} | _BLOCKING),
    "_enqueue_write_buffer": _copy("mem", "hostbuf", "mem hostbuf", {"dst_offset": 0} | _BLOCKING),
    "_enqueue_copy_buffer": _copy(
        "dst", "src", "src dst", {"byte_count": -1, "src_offset": 0, "dst_offset": 0} | _AFTER
    ),
    "_enqueue_read_buffer_rect": _copy(
        "hostbuf", "mem", f"mem hostbuf {_BOX}", _BOX_OPTIONS | _BLOCKING
    ),
    "_enqueue_write_buffer_rect": _copy(
        "mem", "hostbuf", f"mem hostbuf {_BOX}", _BOX_OPTIONS | _BLOCKING
    ),
    "_enqueue_copy_buffer_rect": _copy(
        "dst",
        "src",
        "src dst src_origin dst_origin region",
        {"src_pitches": None, "dst_pitches": None} | _AFTER,
    ),
    "_enqueue_read_image": _copy(
        "hostbuf", "mem", "mem origin region hostbuf", _PITCHES | _BLOCKING
    ),
    "_enqueue_write_image": _copy(
        "mem", "hostbuf", "mem origin region hostbuf", _PITCHES | _BLOCKING
    ),
    "_enqueue_copy_image": _copy("dest", "src", "src dest src_origin dest_origin region", _AFTER),
    "_enqueue_copy_image_to_buffer": _copy("dest", "src", "src dest origin region offset", _AFTER),
    "_enqueue_copy_buffer_to_image": _copy("dest", "src", "src dest offset origin region", _AFTER),
    "_enqueue_svm_memcpy": _copy(
        "dst", "src", "is_blocking dst src", _AFTER | {"byte_count": None}
    ),
    "_enqueue_svm_memfill": enqueue_svm_memfill,
    "_enqueue_svm_map": enqueue_svm_map,
    "_enqueue_svm_unmap": enqueue_svm_unmap,
    "_enqueue_svm_migrate_mem": enqueue_svm_migrate_mem,
    "_enqueue_fill_buffer": enqueue_fill_buffer,
    "_enqueue_marker": enqueue_marker,
    "_enqueue_marker_with_wait_list": enqueue_marker,
    "_enqueue_barrier": enqueue_barrier,
    "_enqueue_barrier_with_wait_list": enqueue_barrier,
    "_enqueue_wait_for_events": enqueue_barrier,
}
