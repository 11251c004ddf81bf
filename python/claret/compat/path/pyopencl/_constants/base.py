"""The base of the classes that hold OpenCL's constants."""

from typing import ClassVar


class Constants:
    _is_bitfield: ClassVar[bool] = False

    def __init__(self) -> None:
        raise TypeError(f"{type(self).__name__} only holds constants")

    @classmethod
    def _by_name(cls) -> dict[str, int]:
        return {name: value for name, value in vars(cls).items() if not name.startswith("_")}

    @classmethod
    def to_string(cls, value: int, default_format: str | None = None) -> str:
        """The constant's name, or for flags those of all that are set."""
        names = sorted(cls._by_name().items())
        exact = [name for name, known in names if known == value][:1]
        flags = [name for name, bit in names if bit & value and not bit & (bit - 1)]
        found = exact or (flags if cls._is_bitfield else [])
        if found:
            return " | ".join(found)
        if default_format is None:
            raise ValueError(f"{cls.__name__} has no name for the value {value}")
        return default_format % value


class Flags(Constants):
    _is_bitfield = True
