"""Programs import this as mako, for its templates."""

from mako import template

__all__ = ["template"]
