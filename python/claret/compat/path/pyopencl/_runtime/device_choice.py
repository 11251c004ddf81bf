"""create_some_context and choose_devices.

The choice comes from the caller's answers, the environment or the user, and is otherwise the best
device there is.
"""

import os
import sys
from collections.abc import Sequence
from typing import TypeVar

import claret

from .._errors import RuntimeError, as_routine
from .contexts import Context
from .devices import Device, Platform, device_for, get_platforms

_Named = TypeVar("_Named", Platform, Device)


def find(choices: Sequence[_Named], answer: str, what: str) -> _Named:
    """By index or by part of a name. An empty answer means the first."""
    answer = answer.strip()
    if answer.isdecimal() and int(answer) < len(choices):
        return choices[int(answer)]
    # A small number is an index that is too large, and not the 5 in some "i5".
    if not (answer.isdecimal() and len(answer) < 3):
        for choice in choices:
            if answer.lower() in choice.name.lower():
                return choice
    names = ", ".join(f"{index}: {choice.name}" for index, choice in enumerate(choices))
    raise RuntimeError(f"input did not match any {what}: {answer!r} is not among [{names}]")


def _prompt(choices: Sequence[_Named], what: str, hint: str = "") -> str:
    if len(choices) < 2:
        return ""
    print(f"Choose {what}:")
    for index, choice in enumerate(choices):
        print(f"[{index}] {choice!r}")
    return input(f"Choice{hint} [0]:")


def _answers_from_environment() -> list[str]:
    # Only the first colon parts them, since AMD's devices have names like gfx90a:sramecc+:xnack-.
    if "PYOPENCL_CTX" in os.environ:
        return os.environ["PYOPENCL_CTX"].split(":", 1)
    for_tests = os.environ.get("PYOPENCL_TEST", "").partition(";")[0]
    return for_tests.split(":", 1) if for_tests else []


@as_routine("choose_devices")
def choose_devices(
    interactive: bool | None = None, answers: Sequence[str | int] | None = None
) -> list[Device]:
    """A list of devices, chosen by `answers`, the environment or the user, or else the best.

    The answers name a platform, and then its devices with commas between them.
    """
    given = _answers_from_environment() if answers is None else [str(word) for word in answers]
    if len(given) > 2:
        raise RuntimeError(f"the answers name a platform and devices, which leaves {given[2:]}")
    if interactive is None:
        interactive = bool(sys.stdin and not sys.stdin.closed and sys.stdin.isatty())
    platforms = get_platforms()
    if not given and (not interactive or os.environ.get("CLARET_DEVICE")):
        return [device_for(claret.find_device())]
    interactive = interactive and not given
    if interactive:
        given = [_prompt(platforms, "platform")]
    devices = find(platforms, given[0], "platform").get_devices()
    if interactive:
        given.append(_prompt(devices, "device(s)", ", comma-separated"))
        if any(given):
            print(f"Set PYOPENCL_CTX={':'.join(given)!r} to choose this without being asked.")
    return [find(devices, word, "device") for word in (*given, "")[1].split(",")]


def create_some_context(
    interactive: bool | None = None, answers: Sequence[str | int] | None = None
) -> Context:
    """A Context over the devices that `choose_devices` gives."""
    return Context(choose_devices(interactive, answers))
