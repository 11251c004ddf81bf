"""The PyOpenCL layer for tests, without switching the processes that other tests start."""

import os
from unittest import mock

import claret.compat

with mock.patch.dict(os.environ):
    claret.compat.install()

import pyopencl as cl
import pyopencl.array

assert cl.CLARET
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
device = queue.device
