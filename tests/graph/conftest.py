"""Fixtures of the tests of deferred work."""

import pytest


@pytest.fixture
def queue():
    """The test's default queue, which has a pool of its own."""
    claret = pytest.importorskip("claret")
    with claret.Queue(pool=claret.Pool()) as queue:
        yield queue
