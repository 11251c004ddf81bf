"""The helpers of pyopencl.tools that make pytest run a test on every device."""

import gc
import os
from collections.abc import Callable, Iterable
from typing import Any

from ._memoize import clear_first_arg_caches
from ._runtime.contexts import Context
from ._runtime.device_choice import find
from ._runtime.devices import Device, Platform, get_platforms


def get_test_platforms_and_devices(
    plat_dev_string: str | None = None,
) -> list[tuple[Platform, list[Device]]]:
    """The platforms to test on, each with its devices; by default all.

    A text such as "0:0,1;intel:i5", or `PYOPENCL_TEST`, chooses some.
    """
    text = os.environ.get("PYOPENCL_TEST") if plat_dev_string is None else plat_dev_string
    platforms = get_platforms()
    if not text:
        return [(platform, platform.get_devices()) for platform in platforms]
    chosen = []
    for entry in text.split(";"):
        name, colon, names = entry.partition(":")
        platform = find(platforms, name, "platform")
        devices = platform.get_devices()
        if colon:
            devices = [find(devices, word, "device") for word in names.split(",")]
        chosen.append((platform, devices))
    return chosen


class _ContextFactory:
    def __init__(self, device: Device) -> None:
        self.device = device

    def __call__(self) -> Context:
        # Some drivers run out of memory unless the earlier tests' contexts have gone.
        clear_first_arg_caches()
        gc.collect()
        return Context([self.device])

    def __str__(self) -> str:
        return f"<context factory for {_stable_name(self.device)}>"


def _stable_name(value: object) -> str:
    """Without addresses, so that all of pytest-xdist's workers agree."""
    if isinstance(value, Device):
        return f"<pyopencl.Device {value.name.strip()!r} on {value.platform.name.strip()!r}>"
    if isinstance(value, Platform):
        return f"<pyopencl.Platform {value.name.strip()!r}>"
    return str(value)


def get_pyopencl_fixture_arg_names(
    metafunc: Any, extra_arg_names: Iterable[str] | None = None
) -> list[str]:
    """Which of `platform`, `device`, `ctx_factory` and the extra names a test takes."""
    names = ["platform", "device", "ctx_factory", "ctx_getter", *(extra_arg_names or ())]
    return [name for name in names if name in metafunc.fixturenames]


def get_pyopencl_fixture_arg_values() -> tuple[list[dict[str, Any]], Callable[[object], str]]:
    """A dict of the fixtures' values for each device, and a function that names them."""
    values = [
        {"platform": platform, "device": device}
        | dict.fromkeys(("ctx_factory", "ctx_getter"), _ContextFactory(device))
        for platform, devices in get_test_platforms_and_devices()
        for device in devices
    ]
    return values, _stable_name


def pytest_generate_tests_for_pyopencl(metafunc: Any) -> None:
    """Makes pytest run each test on every device. Import it as `pytest_generate_tests`."""
    if names := get_pyopencl_fixture_arg_names(metafunc):
        values, identify = get_pyopencl_fixture_arg_values()
        rows = dict.fromkeys(tuple(row[name] for name in names) for row in values)
        metafunc.parametrize(names, list(rows), ids=identify)
