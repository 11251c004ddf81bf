"""Quick measurements of a device, in seconds."""

import time
from collections.abc import Callable

import numpy as np

from .._constants import command_queue_properties, mem_flags
from .._kernel.kernels import Kernel
from .._kernel.programs import Program
from .._memory.buffers import Buffer
from .._memory.copies import enqueue_copy
from .._runtime.contexts import CommandQueue, Context
from .._runtime.events import Event

_ENOUGH_SECONDS = 0.1


class Timer:
    """Adds up the times of some commands, on a queue with profiling."""

    def __init__(self, queue: CommandQueue) -> None:
        self.queue = queue
        self._events: list[Event] = []

    def start(self) -> None:
        """Forgets the commands that were added so far."""
        self._events.clear()

    def stop(self) -> None:
        """Waits for the queue's commands to end."""
        self.queue.finish()

    def add_event(self, evt: Event) -> None:
        """Counts the time of this event's command."""
        self._events.append(evt)

    def get_elapsed(self) -> float:
        """The time that the commands ran, which needs a queue with profiling."""
        return sum(event.seconds for event in self._events)


class WallTimer(Timer):
    """Times a queue's work by the host's clock."""

    def start(self) -> None:
        """Waits for the queue, and starts the clock."""
        self.queue.finish()
        self._started = time.perf_counter()

    def stop(self) -> None:
        """Waits for the queue, and stops the clock."""
        self.queue.finish()
        self._stopped = time.perf_counter()

    def add_event(self, evt: Event) -> None:
        """Does nothing, since this timer needs no events."""

    def get_elapsed(self) -> float:
        """The seconds from `start` to `stop`."""
        return self._stopped - self._started


_Timers = Callable[[CommandQueue], Timer] | None


def _seconds_each(queue: CommandQueue, run: Callable[[], Event], timer_factory: _Timers) -> float:
    run().wait()
    timer, count = (timer_factory or WallTimer)(queue), 1
    while True:
        began = time.perf_counter()
        timer.start()
        for _ in range(count):
            timer.add_event(run())
        timer.stop()
        if time.perf_counter() - began >= _ENOUGH_SECONDS:
            return timer.get_elapsed() / count
        count *= 2


class HostDeviceTransferBase:
    """The base of the transfers of `block_size` bytes that can be timed."""

    def __init__(self, queue: CommandQueue, block_size: int) -> None:
        self.queue = queue
        self.host_buf = np.zeros(block_size, np.uint8)
        self.dev_buf = Buffer(queue.context, mem_flags.COPY_HOST_PTR, hostbuf=self.host_buf)

    def do(self) -> Event:
        """Makes the transfer once. A subclass defines this."""
        raise NotImplementedError


class HostToDeviceTransfer(HostDeviceTransferBase):
    """A copy from the host to the device, for timing."""

    def do(self) -> Event:
        """Uploads the block once, and gives the Event."""
        return enqueue_copy(self.queue, self.dev_buf, self.host_buf)


class DeviceToHostTransfer(HostDeviceTransferBase):
    """A copy from the device to the host, for timing."""

    def do(self) -> Event:
        """Downloads the block once, and gives the Event."""
        return enqueue_copy(self.queue, self.host_buf, self.dev_buf)


class DeviceToDeviceTransfer(HostDeviceTransferBase):
    """A copy within the device, for timing."""

    def __init__(self, queue: CommandQueue, block_size: int) -> None:
        super().__init__(queue, block_size)
        self._target = Buffer(queue.context, mem_flags.READ_WRITE, block_size)

    def do(self) -> Event:
        """Copies the block once, and gives the Event."""
        return enqueue_copy(self.queue, self._target, self.dev_buf)


def transfer_latency(
    queue: CommandQueue, transfer_type: type[HostDeviceTransferBase], timer_factory: _Timers = None
) -> float:
    """The seconds that a transfer of one byte takes."""
    return _seconds_each(queue, transfer_type(queue, 1).do, timer_factory)


def transfer_bandwidth(
    queue: CommandQueue,
    transfer_type: type[HostDeviceTransferBase],
    block_size: int,
    timer_factory: _Timers = None,
) -> float:
    """The bytes a second of transfers of `block_size` bytes."""
    return block_size / _seconds_each(queue, transfer_type(queue, block_size).do, timer_factory)


def get_empty_kernel_time(queue: CommandQueue, timer_factory: _Timers = None) -> float:
    """The seconds that a launch of an empty kernel takes."""
    kernel = Kernel(Program(queue.context, "kernel void empty() {}").build(), "empty")
    return _seconds_each(queue, lambda: kernel(queue, (1,), None), timer_factory)


def get_profiling_overhead(ctx: Context, timer_factory: _Timers = None) -> tuple[float, float]:
    """What profiling adds to a launch, and the time of a launch with it."""
    profiled = CommandQueue(ctx, properties=command_queue_properties.PROFILING_ENABLE)
    seconds = get_empty_kernel_time(profiled, timer_factory)
    return seconds - get_empty_kernel_time(CommandQueue(ctx)), seconds


def get_add_rate(queue: CommandQueue, type: str = "float", timer_factory: _Timers = None) -> float:
    """Additions of an OpenCL type each second."""
    items, rounds, widest_type = 1 << 16, 256, 128
    source = f"""kernel void add(global {type} *x) {{
        {type} a = x[get_global_id(0)], b = a;
        for (int i = 0; i < {rounds}; i++) {{ a += b; b += a; }}
        x[get_global_id(0)] = b;
    }}"""
    kernel = Kernel(Program(queue.context, source).build(), "add")
    zeros = np.zeros(items * widest_type, np.uint8)
    data = Buffer(queue.context, mem_flags.COPY_HOST_PTR, hostbuf=zeros)
    seconds = _seconds_each(queue, lambda: kernel(queue, (items,), None, data), timer_factory)
    return 2 * rounds * items / seconds
