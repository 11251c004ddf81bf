#!/usr/bin/env python3
"""Install packages of conda-forge in a folder, on a machine that need not have conda."""

import argparse
import asyncio
import os
from pathlib import Path

import rattler


async def install(options: argparse.Namespace) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], options.packages, virtual_packages=machine)
    await rattler.install(
        records,
        options.folder.resolve(),
        cache_dir=options.cache.resolve(),
        alternative_target_prefix=options.runs_from,
        show_progress=False,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="where the packages are unpacked")
    parser.add_argument("folder", type=Path)
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--runs-from", help="the prefix to write into them, in place of the folder")
    asyncio.run(install(parser.parse_args()))
    # Rattler's threads may still call Python while it shuts down, which would crash it.
    os._exit(0)
