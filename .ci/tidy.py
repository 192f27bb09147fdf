#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Runs clang-tidy once on each file named on stdin.

Most of src/ is compiled into many machines, and clang-tidy would check it again for each.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# These need Linux's headers. clang-and-tidy has them for src/tree.
KERNEL_ONLY = ("kernel/module/", "src/tree/")


def tidy(file: Path, database: str, *, is_built: bool) -> str:
    command = ["clang-tidy", "--quiet", "-p", database, str(file)]
    if file.suffix == ".cc":
        # Following every path through GoogleTest's macros takes minutes for each file.
        command.append("--checks=-clang-analyzer-*")
    if not is_built:
        command += ["--", "-std=gnu11", "-D_GNU_SOURCE=", "-Isim/record"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"{done.stdout}{done.stderr}" if done.returncode else ""


def main() -> int:
    entries = json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text())
    first = {Path(entry["file"]).resolve(): entry for entry in reversed(entries)}
    names = [name for name in sys.stdin.read().splitlines() if not name.startswith(KERNEL_ONLY)]
    # The slow ones first, so that the cores finish together.
    files = sorted((Path(name).resolve() for name in names), key=lambda file: file.suffix != ".cc")

    with tempfile.TemporaryDirectory() as database:
        (Path(database) / "compile_commands.json").write_text(json.dumps(list(first.values())))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            reports = list(pool.map(lambda f: tidy(f, database, is_built=f in first), files))
    print(*filter(None, reports), sep="\n", end="")
    return 1 if any(reports) else 0


if __name__ == "__main__":
    sys.exit(main())
