"""Sharing with OpenGL is not supported, and each of its names says so."""

from typing import NoReturn

from .._constants.base import Constants
from .._errors import unsupported


def have_gl() -> bool:
    return False


def _refuse(*args: object, **kwargs: object) -> NoReturn:
    raise unsupported("OpenGL", "sharing with OpenGL is")


class _Shared:
    __init__ = _refuse


class GLBuffer(_Shared):
    pass


class GLRenderBuffer(_Shared):
    pass


class GLTexture(_Shared):
    pass


class gl_object_type(Constants):
    pass


class gl_texture_info(Constants):
    pass


enqueue_acquire_gl_objects = enqueue_release_gl_objects = _refuse
get_apple_cgl_share_group = get_gl_sharing_context_properties = _refuse
