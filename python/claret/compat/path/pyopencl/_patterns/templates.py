"""KernelTemplateBase: kernel generators whose text has types and values to fill in later."""

import abc
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .._kernel.arguments import Argument, ScalarArg, VectorArg
from ..compyte.dtypes import NAME_TO_DTYPE, dtype_to_ctype, parse_c_arg_backend
from .snippets import split_declarations
from .structs import dtype_to_c_struct

Pairs: TypeAlias = Mapping[str, Any] | Iterable[tuple[str, Any]]

_MARK = re.compile(r"\s*//CL(?::(\w+))?//")


class _Text:
    def __init__(self, text: str, processor: str | None) -> None:
        if mark := _MARK.match(text):
            text, processor = text[mark.end() :], mark[1] or processor
        if processor not in (None, "none", "printf", "mako"):
            raise ValueError(f"the template processor is printf, mako or none, not {processor!r}")
        self._text, self._processor = text, processor

    def render(self, context: Mapping[str, Any]) -> str:
        if self._processor == "mako":
            from mako.template import Template

            return str(Template(self._text, strict_undefined=True).render(**context))
        return self._text % context if self._processor == "printf" else self._text


def declarations(device: Any, dtypes: Iterable[np.dtype[Any]], preamble: str = "") -> str:
    """Of the structs among the dtypes, each once, and none that the preamble has."""
    whole = "".join(dtype_to_c_struct(device, dtype.base) for dtype in dtypes)
    each = {
        found[1]: found[0]
        for found in re.finditer(r"typedef struct \{.*?\} (\w+);\s*", whole, re.S)
    }
    return "".join(
        text for name, text in each.items() if not re.search(rf"\}}\s*{name}\s*;", preamble)
    )


class _Renderer:
    def __init__(self, template: "KernelTemplateBase", aliases: Pairs, values: Pairs) -> None:
        self.template, self.var_dict = template, dict(values)
        self.type_aliases: dict[str, np.dtype[Any]] = {}
        for name, dtype in dict(aliases).items():
            self.type_aliases[name] = self.parse_type(dtype)

    def __call__(self, txt: str | None) -> Any:
        return None if txt is None else self.template.get_text_template(txt).render(self.var_dict)

    def parse_type(self, typename: DTypeLike) -> np.dtype[Any]:
        if isinstance(typename, str):
            for known in (self.type_aliases, NAME_TO_DTYPE):
                if typename in known:
                    return known[typename]
        return np.dtype(typename)

    def render_argument_list(self, *arg_lists: str | Iterable[str | Argument]) -> list[Argument]:
        items: list[str | Argument] = []
        for given in arg_lists:
            if isinstance(given, str):
                items += split_declarations(self(given))
            else:
                items += [self(item) if isinstance(item, str) else item for item in given]
        return [self._argument(item) if isinstance(item, str) else item for item in items]

    def _argument(self, declaration: str) -> Argument:
        plain = re.sub(r"\b(?:__)?global\b", " ", declaration)
        parsed: Argument = parse_c_arg_backend(
            plain, ScalarArg, VectorArg, NAME_TO_DTYPE | self.type_aliases
        )
        return parsed

    def preamble(self, device: Any, declared: Sequence[DTypeLike], text: str) -> str:
        """The text, after the structs and the aliases that it may use."""
        text = str(self(text))
        dtypes = [*map(self.parse_type, declared), *self.type_aliases.values()]
        header = "#include <pyopencl-complex.h>\n" * any(dtype.kind == "c" for dtype in dtypes)
        aliases = [f"#define {name} {dtype_to_ctype(t)}\n" for name, t in self.type_aliases.items()]
        return header + declarations(device, dtypes, text) + "".join(aliases) + text


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        value = list(value.items())
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


class KernelTemplateBase(abc.ABC):
    """The base of the generators whose text has types and values to fill in later."""

    def __init__(self, template_processor: str | None = None) -> None:
        self.template_processor = template_processor
        self._built: dict[Any, Any] = {}

    def get_text_template(self, txt: str) -> _Text:
        """Wraps a text, to be filled in by this template's processor."""
        return _Text(txt, self.template_processor)

    def get_preamble(self) -> str:
        """Code that comes before the kernel, of which there is none by default."""
        return ""

    def get_renderer(
        self, type_aliases: Pairs, var_values: Pairs, context: Any = None, options: Any = None
    ) -> _Renderer:
        """An object that fills these types and values into texts and parameters."""
        return _Renderer(self, type_aliases, var_values)

    @abc.abstractmethod
    def build_inner(self, context: Any, *args: Any, **kwargs: Any) -> Any:
        """Makes the kernel for a context. A subclass defines this."""

    def build(self, context: Any, *args: Any, **kwargs: Any) -> Any:
        """As build_inner, once for each set of arguments."""
        key = context, _frozen(args), _frozen(sorted(kwargs.items()))
        if key not in self._built:
            self._built[key] = self.build_inner(context, *args, **kwargs)
        return self._built[key]
