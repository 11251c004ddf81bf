"""A pytest plugin that keeps a seeded sample of a suite: SAMPLE_SIZE tests, or all without it."""

import os
import zlib


def pytest_collection_modifyitems(items):
    if size := int(os.environ.get("SAMPLE_SIZE") or 0):
        seed = os.environ.get("SAMPLE_SEED", "0")
        drawn = sorted(items, key=lambda item: zlib.crc32(f"{item.nodeid}{seed}".encode()))
        kept = set(drawn[:size])
        items[:] = [item for item in items if item in kept]
