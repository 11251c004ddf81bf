"""PyOpenCL's Image and its formats. Shapes here have x first, and Claret's have it last."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import claret
import numpy as np
from claret import _core
from numpy.typing import NDArray

from .. import cltypes
from .._constants import (
    channel_order,
    channel_type,
    mem_flags,
    mem_object_type,
    status_code,
)
from .._constants.keys import image_info
from .._errors import as_routine, failure, invalid, unsupported
from .._runtime import queries
from .._runtime.contexts import Context
from .._runtime.queries import Overridable, add_attributes, ask
from .buffers import Buffer, MemoryObject, check_flags, host_bytes, span_of

# Claret's name for each type, and the bytes of a channel, or of a whole packed pixel.
_TYPES = {
    channel_type.SNORM_INT8: ("snorm8", 1),
    channel_type.SNORM_INT16: ("snorm16", 2),
    channel_type.UNORM_INT8: ("unorm8", 1),
    channel_type.UNORM_INT16: ("unorm16", 2),
    channel_type.UNORM_SHORT_565: ("unorm565", 2),
    channel_type.UNORM_SHORT_555: ("unorm555", 2),
    channel_type.UNORM_INT_101010: ("unorm101010", 4),
    channel_type.SIGNED_INT8: ("int8", 1),
    channel_type.SIGNED_INT16: ("int16", 2),
    channel_type.SIGNED_INT32: ("int32", 4),
    channel_type.UNSIGNED_INT8: ("uint8", 1),
    channel_type.UNSIGNED_INT16: ("uint16", 2),
    channel_type.UNSIGNED_INT32: ("uint32", 4),
    channel_type.HALF_FLOAT: ("float16", 2),
    channel_type.FLOAT: ("float32", 4),
}
_PACKED = range(channel_type.UNORM_SHORT_565, channel_type.SIGNED_INT8)
_KINDS: dict[int, Any] = {
    mem_object_type.IMAGE1D: "1d",
    mem_object_type.IMAGE2D: "2d",
    mem_object_type.IMAGE3D: "3d",
    mem_object_type.IMAGE1D_ARRAY: "1d_array",
    mem_object_type.IMAGE2D_ARRAY: "2d_array",
    mem_object_type.IMAGE1D_BUFFER: "1d_buffer",
}
_TYPES_BY_KIND = {kind: code for code, kind in _KINDS.items()}

DTYPE_TO_CHANNEL_TYPE = {
    np.dtype(name): code for code, (name, _) in _TYPES.items() if "norm" not in name
}
DTYPE_TO_CHANNEL_TYPE_NORM = {
    np.dtype(np.int8): channel_type.SNORM_INT8,
    np.dtype(np.int16): channel_type.SNORM_INT16,
    np.dtype(np.uint8): channel_type.UNORM_INT8,
    np.dtype(np.uint16): channel_type.UNORM_INT16,
}


@dataclass(unsafe_hash=True, slots=True)
class ImageFormat:
    """A pixel's layout: one of `channel_order` and one of `channel_type`."""

    channel_order: int
    channel_data_type: int

    @property
    def channel_count(self) -> int:
        """The number of channels in a pixel."""
        name = channel_order.to_string(self.channel_order).strip("sx")
        return len(name) if set(name) <= set("RGBA") else 1

    @property
    def dtype_size(self) -> int:
        """The number of bytes in a channel, or in a packed pixel."""
        if self.channel_data_type not in _TYPES:
            raise failure("ImageFormat", status_code.IMAGE_FORMAT_NOT_SUPPORTED, repr(self))
        return _TYPES[self.channel_data_type][1]

    @property
    def itemsize(self) -> int:
        """The number of bytes in a pixel."""
        return self.dtype_size * (1 if self.channel_data_type in _PACKED else self.channel_count)

    def __repr__(self) -> str:
        order = channel_order.to_string(self.channel_order, "<order 0x%x>")
        kind = channel_type.to_string(self.channel_data_type, "<type 0x%x>")
        return f"ImageFormat({order}, {kind})"


@dataclass
class ImageDescriptor:
    """The kind, the shape and the pitches of an Image that is to be made."""

    image_type: int = 0
    shape: Sequence[int] = ()
    array_size: int = 0
    pitches: Sequence[int] = ()
    num_mip_levels: int = 0
    num_samples: int = 0
    buffer: Buffer | None = None


def _kernel_access(flags: int) -> Any:
    return "r" if flags & mem_flags.READ_ONLY else "w" if flags & mem_flags.WRITE_ONLY else "rw"


def pixel_strides(
    kind: str, shape: Sequence[int], pixel: int, pitches: Sequence[int] | None
) -> tuple[int, ...]:
    """The strides of host memory that has these pitches, for a shape in Claret's order."""
    row, plane = (*(pitches or ()), 0, 0)[:2]
    row = row or shape[-1] * pixel
    if kind == "1d_array":
        return plane or row, pixel
    return (plane or row * shape[-2:][0], row, pixel)[-len(shape) :]


def host_pixels(
    host: Any, dtype: np.dtype[Any], shape: Sequence[int], strides: Sequence[int]
) -> NDArray[Any]:
    memory = host_bytes(host)
    needed = span_of(shape, strides, dtype.itemsize)
    if needed > memory.size:
        raise ValueError(f"the pixels take {needed} bytes, and the host's memory has {memory.size}")
    return np.ndarray(shape, dtype, memory, strides=strides)


def region_of(
    image: "Image", origin: Sequence[int], region: Sequence[int]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """OpenCL's origin and region as Claret's."""
    ndim = len(image._extents)
    if any(origin[ndim:]) or any(extent != 1 for extent in region[ndim:]):
        raise ValueError(f"{region} at {origin} reaches outside an image of {ndim} dimensions")
    return (*origin, 0, 0, 0)[:ndim][::-1], (*region, 1, 1, 1)[:ndim][::-1]


def _describe(
    shape: Sequence[int] | None,
    pitches: Sequence[int] | None,
    hostbuf: Any,
    is_array: bool,
    buffer: Buffer | None,
) -> ImageDescriptor:
    if shape is None and hostbuf is None:
        raise invalid("create_image", "an image needs a shape or a hostbuf")
    shape = tuple(hostbuf.shape if shape is None else shape)
    kind = f"{len(shape) - is_array}d" + "_array" * is_array + "_buffer" * (buffer is not None)
    if kind not in _TYPES_BY_KIND:
        raise invalid("create_image", f"there is no {kind} image, as the shape {shape} would need")
    own, layers = (shape[:-1], shape[-1]) if is_array else (shape, 0)
    return ImageDescriptor(_TYPES_BY_KIND[kind], own, layers, pitches or (), buffer=buffer)


def _create(
    context: Context, flags: int, format: ImageFormat, desc: ImageDescriptor, hostbuf: Any
) -> claret.Image:
    if desc.num_mip_levels or desc.num_samples:
        raise unsupported("clCreateImage", "mipmaps and multisampling are")
    if format not in get_supported_image_formats(context, flags, desc.image_type):
        raise failure("clCreateImage", status_code.IMAGE_FORMAT_NOT_SUPPORTED, repr(format))
    kind = _KINDS[desc.image_type]
    extents = (*desc.shape, 1, 1, 1)[: int(kind[0])]
    shape = (desc.array_size,) * kind.endswith("array") + extents[::-1]
    strides = pixel_strides(kind, shape, format.itemsize, desc.pitches)
    if flags & mem_flags.USE_HOST_PTR:
        host_pixels(hostbuf, np.dtype(f"V{format.itemsize}"), shape, strides)
        sizes = (*(*extents, 0, 0)[:3], desc.array_size, *(*desc.pitches, 0, 0)[:2])
        description = (format.channel_order, format.channel_data_type, desc.image_type, *sizes)
        return _core._image_over(context, flags, description, host_bytes(hostbuf))
    image = claret.Image(
        shape,
        channel_order.to_string(format.channel_order),
        _TYPES[format.channel_data_type][0],
        kind=kind,
        access=_kernel_access(flags),
        buffer=desc.buffer,
        queue=context._queue(),
    )
    if hostbuf is not None:
        image.write(host_pixels(hostbuf, image.dtype, shape, strides))
    return image


class Image(MemoryObject, claret.Image):
    """Pixels that kernels read through a Sampler. Its shape has x first."""

    @as_routine("clCreateImage")
    def __new__(
        cls,
        context: Context,
        flags: int,
        format: ImageFormat,
        shape: Sequence[int] | None = None,
        pitches: Sequence[int] | None = None,
        hostbuf: Any = None,
        is_array: bool = False,
        buffer: Buffer | None = None,
        *,
        desc: ImageDescriptor | None = None,
    ) -> Self:
        check_flags("clCreateImage", flags, hostbuf)
        desc = desc or _describe(shape, pitches, hostbuf, is_array, buffer)
        self = cls.from_handle(_create(context, flags, format, desc, hostbuf))
        self._flags = flags
        if flags & mem_flags.USE_HOST_PTR:
            self._hostbuf = hostbuf
        return self

    _pixel_dtype: Any = claret.Image.dtype
    _kind: Any = claret.Image.kind
    dtype: Any = Overridable(claret.Image.dtype)
    kind: Any = Overridable(claret.Image.kind)
    channels: Any = Overridable(claret.Image.channels)
    queue: Any = Overridable(claret.Image.queue)

    @property
    def image(self) -> Self:
        """Older programs ask for image.image.width and its kin."""
        return self

    @property
    def _extents(self) -> tuple[int, ...]:
        return super().shape

    @property
    def shape(self) -> tuple[int, ...]:  # type: ignore[override]
        """The size in pixels, with x first."""
        return self._extents[::-1]

    @as_routine("clGetImageInfo")
    def get_image_info(self, param: int) -> Any:
        """The answer to a query of `image_info`."""
        return ask("clGetImageInfo", self.handle, param, _IMAGE_DECODERS)


_IMAGE_DECODERS: dict[int, queries.Decoder] = {
    image_info.FORMAT: lambda answer: ImageFormat(*memoryview(answer).cast("I")),
    image_info.BUFFER: queries.handle_of(Buffer.from_int_ptr),
}
add_attributes(Image, image_info, "get_image_info")


def create_image(
    context: Context,
    flags: int,
    format: ImageFormat,
    shape: Sequence[int] | None = None,
    pitches: Sequence[int] | None = None,
    hostbuf: Any = None,
    is_array: bool = False,
    buffer: Buffer | None = None,
) -> Image:
    """A new Image of this format and shape; with `is_array` the last entry counts the layers."""
    return Image(context, flags, format, shape, pitches, hostbuf, is_array, buffer)


@as_routine("clGetSupportedImageFormats")
def get_supported_image_formats(context: Context, flags: int, image_type: int) -> list[ImageFormat]:
    """A list of each ImageFormat that a context has for these flags and this type."""
    if image_type not in _KINDS:
        raise invalid("clGetSupportedImageFormats", f"{image_type} is not a type of image")
    codes = {name: code for code, (name, _) in _TYPES.items()}
    pairs = claret.image_formats(_KINDS[image_type], _kernel_access(flags), context=context)
    return [ImageFormat(getattr(channel_order, order), codes[kind]) for order, kind in pairs]


def image_from_array(
    ctx: Context,
    ary: NDArray[Any],
    num_channels: int | None = None,
    mode: str = "r",
    norm_int: bool = False,
) -> Image:
    """A new Image with a copy of a NumPy array.

    Several channels are the last axis, or else the lanes of a vector dtype.
    """
    if not ary.flags.c_contiguous:
        raise ValueError("the array must be C-contiguous")
    dtype, shape = ary.dtype, ary.shape
    if dtype in cltypes.vec_type_to_scalar_and_count:
        dtype, num_channels = cltypes.vec_type_to_scalar_and_count[dtype]
    elif num_channels not in (None, 1):
        if shape[-1] != num_channels:
            raise ValueError(f"the last axis must hold the {num_channels} channels")
        shape = shape[:-1]
    if mode not in ("r", "w") or num_channels not in (None, 1, 2, 3, 4):
        raise ValueError("the mode must be 'r' or 'w', and there are 1 to 4 channels")
    format = ImageFormat(
        getattr(channel_order, "RGBA"[: num_channels or 1]),
        (DTYPE_TO_CHANNEL_TYPE_NORM if norm_int else DTYPE_TO_CHANNEL_TYPE)[dtype],
    )
    access = mem_flags.READ_ONLY if mode == "r" else mem_flags.WRITE_ONLY
    return Image(ctx, access | mem_flags.COPY_HOST_PTR, format, shape[::-1], hostbuf=ary)
