"""Sharing with OpenGL is not supported, and each of its names says so."""

from typing import NoReturn

from .._constants.base import Constants
from .._errors import unsupported


def have_gl() -> bool:
    """Always false, since Claret does not share memory with OpenGL."""
    return False


def _refuse(*args: object, **kwargs: object) -> NoReturn:
    """Always fails, since Claret does not share memory with OpenGL."""
    raise unsupported("OpenGL", "sharing with OpenGL is")


class _Shared:
    __init__ = _refuse


class GLBuffer(_Shared):
    """A buffer of OpenGL's, which Claret refuses to share."""


class GLRenderBuffer(_Shared):
    """A render buffer of OpenGL's, which Claret refuses to share."""


class GLTexture(_Shared):
    """A texture of OpenGL's, which Claret refuses to share."""


class gl_object_type(Constants):
    """Has no constants, since Claret does not share with OpenGL."""


class gl_texture_info(Constants):
    """Has no keys, since Claret does not share with OpenGL."""


enqueue_acquire_gl_objects = enqueue_release_gl_objects = _refuse
get_apple_cgl_share_group = get_gl_sharing_context_properties = _refuse
