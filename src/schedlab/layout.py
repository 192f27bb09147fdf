# SPDX-License-Identifier: GPL-2.0-only
"""Where the command's parts are. A build tree and an installed one have the same layout."""

import os
from pathlib import Path

# A checkout, or an installed copy of its folders.
PROJECT = Path(__file__).resolve().parents[2]
# The launcher sets this to the folder above its own.
PREFIX = Path(os.environ.get("SCHEDLAB_PREFIX") or PROJECT / "build/release")

PROGRAM = PREFIX / "bin/schedlab"
LIBEXEC = PREFIX / "libexec/schedlab"
BENCH_LIBRARY = LIBEXEC / "libschedlab-bench.so"  # absent if the benchmarks are not built
DATA = PREFIX / "share/schedlab"
TRACES = PROJECT / "sim/replay/traces"


def is_checkout(root: Path) -> bool:
    """An installed copy has no launcher."""
    return all(os.access(root / name, os.F_OK) for name in ("run", "src/Modules.cmake"))
