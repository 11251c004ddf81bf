"""PyOpenCL's Program, which holds one of Claret's programs for each device."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

import claret
from claret import _core

from .._constants import program_binary_type, status_code
from .._constants.keys import program_build_info, program_info
from .._errors import CompilerWarning, as_routine, failure, invalid, unsupported
from .._runtime import queries
from .._runtime.contexts import Context
from .._runtime.devices import Device, Platform
from .._runtime.queries import Handle, add_attributes, ask

if TYPE_CHECKING:
    from .kernels import Kernel

_Options = str | bytes | Iterable[str | bytes] | None
_BUILT, _NOT_BUILT, _FAILED = 0, -1, -2
_SPIRV_MAGIC = (b"\x07\x23\x02\x03", b"\x03\x02\x23\x07")
# Programs filter the warning by these words of PyOpenCL's.
_NON_EMPTY_OUTPUT = (
    "Non-empty compiler output encountered. "
    "Set the environment variable PYOPENCL_COMPILER_OUTPUT=1 to see more."
)
_DEFAULT_BUILD_OPTIONS: list[str] = []  # Programs add to it.
_debugged: set[Platform] = set()


def _find_pyopencl_include_path() -> str:
    return os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "cl")


def is_spirv(s: str | bytes) -> bool:
    """Whether `s` is bytes that start as a SPIR-V module does."""
    return isinstance(s, bytes) and s.startswith(_SPIRV_MAGIC)


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "no", "n", "false", "f", "off")


def _split_options(options: _Options) -> tuple[list[str], list[str]]:
    """The flags, and the include folders among a list's items, which may hold spaces."""
    flags: list[str] = []
    folders: list[str] = []
    for item in [options] if isinstance(options, str | bytes) else options or ():
        word = os.fsdecode(item)
        if flags[-1:] == ["-I"] and os.path.isdir(word):
            flags.pop()
            folders.append(word)
        elif word.startswith("-I") and os.path.isdir(word[2:].strip()):
            folders.append(word[2:].strip())
        else:
            flags.append(word)
    return flags, folders


def compiler_output(text: str) -> None:
    """Gives a compiler's messages as a CompilerWarning."""
    if not _is_set("PYOPENCL_COMPILER_OUTPUT"):
        text = f"{_NON_EMPTY_OUTPUT}\n{text}"
    warnings.warn(text, CompilerWarning, stacklevel=5)


def enable_debugging(platform_or_context: Platform | Context) -> None:
    """Later builds on the platform keep debugging information, where its compiler can."""
    given = platform_or_context
    platform = given.devices[0].platform if isinstance(given, Context) else given
    if "AMD Accelerated" in platform.name or "Portable Computing" in platform.name:
        _debugged.add(platform)
    else:
        warnings.warn(f"there is no known way to debug on {platform.name}", stacklevel=2)


def _compile(
    queue: claret.Queue, source: str, flags: str, cache_dir: Any, **options: Any
) -> claret.Program:
    folder = None if isinstance(cache_dir, bool) else cache_dir or None
    is_pocl = "PoCL" in queue.device.version
    # Saving a program makes PoCL compile it twice, and it has a cache of its own.
    is_needless = is_pocl and folder is None
    unsaved = _is_set("PYOPENCL_NO_CACHE") or cache_dir is False or is_needless
    options |= {
        "queue": queue,
        "untyped_pointers": True,
        "unsaved": unsaved,
        "cache_folder": folder,
    }
    try:
        return claret.Program(source, flags=flags, **options)
    except claret.BuildError as error:
        # Claret asks for OpenCL C 1.2, where PoCL's own default is 3.0.
        if "-cl-std=" in flags or not is_pocl:
            raise
        try:
            return claret.Program(source, flags=f"{flags} -cl-std=CL3.0", **options)
        except claret.BuildError:
            raise error from None


class Program(Handle, _core._KernelSource):
    """Program(context, source or SPIR-V), or Program(context, devices, binaries).

    The kernels of a built program are its attributes.
    """

    _release_routine = "clReleaseProgram"
    _il = b""
    _is_wrapped = False  # built by another library, and without a source
    _members: Sequence["Program"] = ()  # A library only lists its objects for a later link.

    @as_routine("Program")
    def __init__(self, arg1: Context, arg2: Any = None, arg3: Any = None) -> None:
        if not isinstance(arg1, Context):
            raise TypeError(f"a program needs a Context, not {type(arg1).__name__}")
        self._context, self._source, self._options = arg1, "", ""
        self._binaries: dict[Device, bytes] = {}
        self._built: dict[Device, claret.Program] = {}
        self._failures: dict[Device, str] = {}
        self._is_object = False
        if arg3 is not None:
            self._binaries = dict(zip(arg2, map(bytes, arg3), strict=True))
        elif isinstance(arg2, str):
            self._source = arg2
        elif is_spirv(bytes(memoryview(arg2))):
            self._il = bytes(arg2)
            self._binaries = dict.fromkeys(arg1.devices, self._il)
        else:
            self._source = bytes(arg2).decode(errors="replace")

    def _make(
        self,
        routine: str,
        flags: str,
        devices: Iterable[Device] | None,
        make: Callable[[Device], claret.Program],
    ) -> Self:
        self._kernels, self._options, self._built, self._failures = {}, flags, {}, {}
        self._set_arguments = {}
        for device in devices or self.devices:
            try:
                self._built[device] = make(device)
            except claret.BuildError as error:
                self._failures[device] = error.log
                code = _FAILURE_CODES[routine]
                raise failure(routine, code, f"{error}\n(options: {flags})") from None
        logs = [
            f"On {device!r}:\n{own.log}" for device, own in self._built.items() if own.log.strip()
        ]
        if logs:
            compiler_output("\n".join(logs))
        return self

    def _from_source(
        self,
        routine: str,
        options: _Options,
        devices: Iterable[Device] | None,
        cache_dir: Any = None,
    ) -> Self:
        words, folders = _split_options(options)
        words += _DEFAULT_BUILD_OPTIONS
        if more := os.environ.get("PYOPENCL_BUILD_OPTIONS"):
            import shlex  # Few programs need it, so the others do not wait for it.

            words += shlex.split(more, posix=False)
        if _debugged and self.devices[0].platform in _debugged:
            words += ["-g", "-cl-opt-disable"]
        flags, self._is_object = " ".join(words), routine == "clCompileProgram"
        folders.append(_find_pyopencl_include_path())

        def make(device: Device) -> claret.Program:
            queue = self._context._queue(device)
            if not self._binaries:
                return _compile(
                    queue,
                    self._source,
                    flags,
                    cache_dir,
                    include_folders=folders,
                    compile_only=self._is_object,
                )
            if device not in self._binaries:
                raise invalid(routine, f"there is no binary for {device!r}")
            return claret.Program.from_binary(self._binaries[device], flags=flags, queue=queue)

        return self._make(routine, flags, devices, make)

    @as_routine("clBuildProgram")
    def build(
        self,
        options: _Options = None,
        devices: Iterable[Device] | None = None,
        cache_dir: str | bool | None = None,
    ) -> Self:
        """Builds the program for these devices, or for all of its context's, and gives it.

        `cache_dir` is a folder to use in place of Claret's own cache, or False for no cache.
        """
        if self._is_wrapped:
            return self
        cache_dir = self._context.cache_dir if cache_dir is None else cache_dir
        return self._from_source("clBuildProgram", options, devices, cache_dir)

    @as_routine("clCompileProgram")
    def compile(
        self,
        options: _Options = None,
        devices: Iterable[Device] | None = None,
        headers: Iterable[tuple[str, "Program"]] | None = None,
    ) -> Self:
        """Makes an object for link_program. Each header is a name and a program of its text."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            for name, header in headers or ():
                path = os.path.normpath(os.path.join(folder, name))
                if not path.startswith(folder + os.sep):
                    raise invalid("clCompileProgram", f"the header {name!r} leaves its folder")
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "w", encoding="utf-8") as file:
                    file.write(header._source)
            given = [options] if isinstance(options, str | bytes) else list(options or ())
            given = [f"-I{folder}", *given]
            return self._from_source("clCompileProgram", given, devices)

    def _for(self, device: Device | None = None) -> claret.Program:
        found = self._built.get(device) if device else next(iter(self._built.values()), None)
        if found is None:
            message = "the program is not built" + (f" for {device!r}" if device else "")
            raise failure("Program", status_code.INVALID_PROGRAM_EXECUTABLE, message)
        return found

    def _keep_kernel(self, name: str) -> claret.Kernel:
        built = self.__dict__.get("_built")
        if not built or name not in self._for().kernel_names:
            hint = "" if built else "; it is not built yet"
            raise AttributeError(
                f"{name!r} is neither an attribute nor a kernel of the program{hint}"
            )
        return self._kernels.setdefault(name, self._new_kernel(name))

    @as_routine("clCreateKernel")
    def _new_kernel(self, name: str, device: Device | None = None) -> claret.Kernel:
        return claret.Kernel(self._for(device), name, trust_arguments=True)

    def all_kernels(self) -> list["Kernel"]:
        """A list with a new Kernel for each of the program's."""
        from .kernels import Kernel

        return [Kernel(self, name) for name in self._kernel_names()]

    def _kernel_names(self) -> list[str]:
        """In the driver's order, which is that of the source."""
        if not self._for().kernel_names:
            return []
        names = queries.text(_core._driver_info("clGetProgramInfo", self._raw(), _KERNEL_NAMES))
        return names.split(";")

    def _raw(self) -> int:
        return self._for().handle

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Self:
        """Another library's program is built again, if it has a source."""
        if known is not None:
            return known  # type: ignore[no-any-return]
        decoders = {program_info.SOURCE: queries.text, program_info.DEVICES: queries.words}
        context, source, devices = (
            ask("clGetProgramInfo", raw, key, decoders)
            for key in (program_info.CONTEXT, program_info.SOURCE, program_info.DEVICES)
        )
        if not source:
            return cls._around(raw, Context.from_int_ptr(context), devices)
        decoders = {program_build_info.OPTIONS: queries.text}
        status, options = (
            ask("clGetProgramBuildInfo", raw, key, decoders, device=devices[0])
            for key in (program_build_info.STATUS, program_build_info.OPTIONS)
        )
        self = cls(Context.from_int_ptr(context), source)
        return self.build(options) if status == _BUILT else self

    @classmethod
    def _around(cls, raw: int, context: Context, devices: list[int]) -> Self:
        def wrap(device: Device) -> claret.Program:
            return claret.Program.from_handle(raw, context._queue(device))

        self = cls(context, "")._make("Program", "", map(Device.from_int_ptr, devices), wrap)
        self._is_wrapped = True
        return self

    @property
    def devices(self) -> list[Device]:
        """The devices that the program is for."""
        return list(self._built if self._is_wrapped else self._binaries) or self._context.devices

    def _binary(self, device: Device) -> bytes:
        if device in self._built and not self._is_object:
            return self._built[device].binary()
        return self._binaries.get(device, b"")

    @as_routine("clGetProgramInfo")
    def get_info(self, arg: int) -> Any:
        """The answer to a query of `program_info`."""
        own: dict[int, Callable[[], Any]] = {
            program_info.CONTEXT: lambda: self._context,
            program_info.DEVICES: lambda: self.devices,
            program_info.NUM_DEVICES: lambda: len(self.devices),
            program_info.SOURCE: lambda: self._source,
            program_info.IL: lambda: self._il or "",
            program_info.BINARIES: lambda: [self._binary(device) for device in self.devices],
            program_info.BINARY_SIZES: lambda: [len(self._binary(d)) for d in self.devices],
            program_info.KERNEL_NAMES: lambda: ";".join(self._kernel_names()),
        }
        return own[arg]() if arg in own else ask("clGetProgramInfo", self._raw(), arg, {})

    @as_routine("clGetProgramBuildInfo")
    def get_build_info(self, device: Device, param: int) -> Any:
        """The answer to a query of `program_build_info`, such as the log, for one device."""
        built = self._built.get(device)
        if param == program_build_info.STATUS:
            return _BUILT if built else _FAILED if device in self._failures else _NOT_BUILT
        if param == program_build_info.OPTIONS:
            return self._options
        if param == program_build_info.LOG:
            return built.log if built else self._failures.get(device, "")
        if param == program_build_info.BINARY_TYPE and not built:
            return program_binary_type.NONE
        if param == program_build_info.BINARY_TYPE and self._members:
            return program_binary_type.LIBRARY
        handle = self._for(device).handle
        return ask("clGetProgramBuildInfo", handle, param, {}, device=device.int_ptr)


_KERNEL_NAMES = program_info.KERNEL_NAMES
_FAILURE_CODES = {
    "clBuildProgram": status_code.BUILD_PROGRAM_FAILURE,
    "clCompileProgram": status_code.COMPILE_PROGRAM_FAILURE,
    "clLinkProgram": status_code.LINK_PROGRAM_FAILURE,
}
add_attributes(Program, program_info)


@as_routine("clLinkProgram")
def link_program(
    context: Context,
    programs: Sequence[Program],
    options: _Options = None,
    devices: Iterable[Device] | None = None,
) -> Program:
    """Links compiled programs into one, or with -create-library into a library."""
    flags = " ".join(_split_options(options)[0])
    objects = [member for program in programs for member in program._members or [program]]
    result = Program(context, "")
    if objects and "-create-library" in flags.split():
        result._members, result._is_object = objects, True
        return result._make("clLinkProgram", flags, devices, objects[0]._for)

    def link(device: Device) -> claret.Program:
        return claret.Program.link([program._for(device) for program in objects], flags=flags)

    return result._make("clLinkProgram", flags, devices, link)


def create_program_with_built_in_kernels(
    context: Context, devices: Sequence[Device], kernel_names: str | Sequence[str]
) -> Program:
    """Always fails, since Claret does not support a device's built-in kernels."""
    raise unsupported("clCreateProgramWithBuiltInKernels", "built-in kernels are")
