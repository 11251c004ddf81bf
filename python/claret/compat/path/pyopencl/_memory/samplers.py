"""PyOpenCL's Sampler, which says how a kernel reads an image."""

import struct
from collections.abc import Sequence
from typing import Any, Self

import claret

from .._constants import addressing_mode, filter_mode, sampler_properties
from .._constants.keys import sampler_info
from .._errors import as_routine, invalid, unsupported
from .._runtime import queries
from .._runtime.contexts import Context
from .._runtime.queries import Handle, add_attributes, ask

_ADDRESSING: dict[int, Any] = {
    addressing_mode.NONE: "none",
    addressing_mode.CLAMP_TO_EDGE: "edge",
    addressing_mode.CLAMP: "border",
    addressing_mode.REPEAT: "repeat",
    addressing_mode.MIRRORED_REPEAT: "mirror",
}
_DEFAULTS = {
    sampler_properties.NORMALIZED_COORDS: 1,
    sampler_properties.ADDRESSING_MODE: addressing_mode.CLAMP,
    sampler_properties.FILTER_MODE: filter_mode.NEAREST,
}
_DECODERS: dict[int, queries.Decoder] = {
    sampler_info.CONTEXT: queries.handle_of(Context.from_int_ptr),
    sampler_info.PROPERTIES: queries.words,
    sampler_info.LOD_MIN: lambda answer: struct.unpack("f", answer)[0],
    sampler_info.LOD_MAX: lambda answer: struct.unpack("f", answer)[0],
}


def _from_properties(properties: Sequence[int]) -> tuple[int, ...]:
    given = _DEFAULTS | dict(zip(properties[::2], properties[1::2], strict=False))
    if len(given) > len(_DEFAULTS):
        raise unsupported("Sampler", "properties for mipmaps are")
    return tuple(given.values())


class Sampler(Handle, claret.Sampler):
    """Sampler(context, normalized_coords, addressing_mode, filter_mode), or with a list of keys
    and values from sampler_properties."""

    _release_routine = "clReleaseSampler"

    @as_routine("clCreateSampler")
    def __new__(cls, context: Context, *settings: Any) -> Self:
        normalized, mode, kind = _from_properties(*settings) if len(settings) == 1 else settings
        if mode not in _ADDRESSING or kind not in (filter_mode.NEAREST, filter_mode.LINEAR):
            raise invalid("clCreateSampler", "it takes an addressing_mode and a filter_mode")
        linear = kind == filter_mode.LINEAR
        return claret.Sampler.__new__(
            cls, _ADDRESSING[mode], normalized=bool(normalized), linear=linear, context=context
        )

    def _raw(self) -> int:
        return self.handle

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Self:
        return cls.from_handle(known or raw)

    def get_info(self, param: int) -> Any:
        """The answer to a query of `sampler_info`."""
        return ask("clGetSamplerInfo", self.handle, param, _DECODERS)


add_attributes(Sampler, sampler_info)
