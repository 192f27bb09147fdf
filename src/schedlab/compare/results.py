# SPDX-License-Identifier: GPL-2.0-only
"""Finding and reading saved results, and deciding whether they can be compared."""

from collections.abc import Sequence
from pathlib import Path

from schedlab.documents import Fields
from schedlab.errors import BadInput
from schedlab.kernel.measure_results import MeasureResults
from schedlab.reports import Kind, Side

from .bench_results import BenchResults

KINDS: tuple[Kind, ...] = (BenchResults(), MeasureResults())


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted(each for each in path.glob("*.json") if not each.name.startswith("."))
    if not found:
        raise BadInput(f"{path}: the directory has no .json file")
    return found


def read_side(paths: Sequence[Path]) -> Side:
    side: list[Fields] = []
    for path in (file for named in paths for file in _files(named)):
        result = Fields.read(path)
        # Counted twice, a run would narrow the interval and add no evidence.
        for earlier in side:
            if earlier.document == result.document:
                raise BadInput(f"{path}: the same run as {earlier.where}", "Give each run once.")
        side.append(result)
    return side


def _kind_of(result: Fields) -> Kind:
    for kind in KINDS:
        if kind.recognises(result):
            result.require_version(kind.format_version)
            return kind
    commands = " or ".join(f"`schedlab {kind.name} --json`" for kind in KINDS)
    raise BadInput(f"{result.where}: not a result that can be compared", f"Save one of {commands}.")


def common_kind(results: Side) -> Kind:
    kind = _kind_of(results[0])
    for result in results[1:]:
        if (other := _kind_of(result)) is not kind:
            raise BadInput(
                f"{results[0].where} is from `schedlab {kind.name}`, "
                f"and {result.where} from `schedlab {other.name}`"
            )
    return kind
