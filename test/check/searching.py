# SPDX-License-Identifier: GPL-2.0-only
"""Building a folder of scenarios, and searching one of them."""

import functools
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from schedlab.check import builder, explorer
from schedlab.check.sources import Tree

HERE = Path(__file__).resolve().parent
TINY = HERE / "tiny"
GCC = builder.Compiler()


def by_name(program):
    return {scenario.name: scenario for scenario in explorer.scenarios(program)}


@functools.cache
def scenarios(folder=TINY, compiler=GCC):
    return by_name(builder.build(Tree(), folder, compiler, checked_scenarios=True))


def scenarios_in(text):
    """Of one C file, which may include threads.h."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("threads.c", "threads.h"):
            shutil.copy(TINY / name, folder)
        Path(folder, "random.c").write_text(text)
        return scenarios(Path(folder))


@functools.cache
def cid_scenarios(compiler=GCC):
    return by_name(builder.build_subsystem(Tree(), "cid", compiler))


def search(scenario, **changes):
    return explorer.run(replace(explorer.Search.of(scenario), **changes))


def outcomes(scenario, **changes):
    """Of a search that must pass."""
    result = search(scenario, **changes)
    assert result.verdict == explorer.PASS, (scenario.name, result.invariant, result.detail)
    return set(result.raw["outcomes"])
