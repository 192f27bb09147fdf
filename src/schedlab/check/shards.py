# SPDX-License-Identifier: GPL-2.0-only
"""A shard's result file, and `schedlab check --merge`, which makes one verdict of them.

The file is the shard's --json. Its "shard" says what was checked and how, and has what only the
merge can judge: the changed places that this shard did not run.
"""

import argparse
import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from schedlab import documents, tables
from schedlab.documents import Fields, Json
from schedlab.errors import BadInput

from . import counterexample, explorer
from .builder import Compiler
from .change import Change
from .coverage.probes import NOT_RUN, Unchecked
from .explorer import FAIL, INCOMPLETE, PASS, Result, Search
from .report import KnownBug, Report, Run

MAX_SHARDS = 1 << 20
# Those that decide what a verdict means. Limits and --jobs may differ between machines.
_OPTIONS = (
    *("deep", "tour", "cpus", "tasks", "memory", "strict", "no_reduce", "O0", "random", "seed"),
)
_MOST = 2**63
_REMAKE = "Run every shard with the same sources, change, compiler and options."


def section(
    arguments: argparse.Namespace,
    report: Report,
    change: Change,
    whole: Sequence[Search],
    results: Sequence[Result],
) -> Json:
    """`whole` has the searches of all shards."""
    part = arguments.shard or slice(0, None, 1)
    names = sorted({each.scenario.name for each in whole})
    options = {f"--{name.replace('_', '-')}": getattr(arguments, name) for name in _OPTIONS}
    options |= {
        "--ignore": sorted(set(arguments.ignore)),
        "--cc": Compiler(arguments.cc).version,
        "the choice of scenarios": hashlib.sha256(repr(names).encode()).hexdigest()[:12],
    }
    unchecked = change.unchecked(whole, results)
    return {
        "index": part.start + 1,
        "count": part.step,
        "code": change.digest({each.scenario.program for each in whole}),
        "options": options,
        "linux": asdict(report.linux) if report.linux else None,
        "searches": len(report.runs) + report.unstarted,
        "seconds": report.seconds,
        "unchecked": [asdict(each) for each in unchecked if each.reason != NOT_RUN],
        "not_run": [
            {"place": place, "file": each.file, "line": each.line}
            for place, each in change.not_run(whole, results).items()
        ],
        "known": list(map(asdict, report.known)),
        "counterexamples": [run.found.as_json() for run in report.runs if run.found],
    }


@dataclass(frozen=True)
class _Shard:
    path: Path
    index: int
    count: int
    code: str
    options: Json
    not_run: dict[int, Unchecked]
    report: Report


def _seconds(fields: Fields) -> float:
    return 0.0 if fields.document.get("seconds") == 0 else fields.positive("seconds")


def _run(fields: Fields) -> Json:
    counts = (*explorer.COUNTS, "cpus", "tasks", "any")
    return {
        **{key: tables.printable(fields.text(key)) for key in ("scenario", "detail", "bounds")},
        "model": fields.line("model"),
        "memory": fields.one_of("memory", "sc", "weak"),
        "mode": fields.one_of("mode", "search", "random"),
        "verdict": fields.one_of("verdict", PASS, FAIL, INCOMPLETE),
        "invariant": fields.line("invariant") if fields.has("invariant") else None,
        **{key: fields.number(key, 0, _MOST) for key in counts},
        **{key: list(fields.names(key)) for key in ("unreached", "of", "ignored", "exposed")},
        **{key: fields.flag(key) for key in ("history_capped", "has_story")},
        "seconds": _seconds(fields),
    }


def _unchecked(fields: Fields, reason: str = "") -> Unchecked:
    line = fields.number("line", 0, _MOST)
    return Unchecked(fields.text("file"), line, reason or fields.line("reason"))


def _read(path: Path) -> _Shard:
    fields = Fields.read(path)
    if not fields.has("shard"):
        hint = "`schedlab check --shard I/N --result FILE` writes one."
        raise BadInput(f"{path}: not the result of a shard", hint)
    fields.require_version(documents.FORMAT_VERSION)
    own = fields.object("shard")
    runs = [_run(each) for each in fields.objects("runs")]
    found = [counterexample.from_fields(each) for each in own.objects("counterexamples")]
    if len(found) != sum(run["has_story"] for run in runs):
        raise own.wrong("counterexamples", "one for each run that has a story")
    keys = ("name", "invariant", "summary")
    report = Report(
        runs=[Run(run, found.pop(0) if run["has_story"] else None) for run in runs],
        unstarted=own.number("searches", len(runs), _MOST) - len(runs),
        random_phase=[_run(each) for each in fields.objects("random_phase")],
        unchecked=[_unchecked(each) for each in own.objects("unchecked")],
        known=[KnownBug(*map(each.line, keys)) for each in own.objects("known")],
        notes=fields.texts("notes"),
        linux=counterexample.choice(own.object("linux")) if own.has("linux") else None,
        seconds=_seconds(own),
    )
    not_run = {e.number("place", 0, _MOST): _unchecked(e, NOT_RUN) for e in own.objects("not_run")}
    count = own.number("count", 1, MAX_SHARDS)
    index, options = own.number("index", 1, count), own.object("options").document
    return _Shard(path, index, count, own.line("code"), options, not_run, report)


def _require_alike(first: _Shard, other: _Shard) -> None:
    both = f"{first.path} and {other.path}"
    if first.count != other.count:
        raise BadInput(f"{both} are shards of {first.count} and of {other.count}", _REMAKE)
    differing = (
        n for n in first.options | other.options if first.options.get(n) != other.options.get(n)
    )
    if name := next(differing, None):
        values = " and ".join(json.dumps(each.options.get(name)) for each in (first, other))
        raise BadInput(f"{both} differ in {tables.printable(name)}: {values}", _REMAKE)
    if first.code != other.code:
        raise BadInput(f"{both} are of different code", _REMAKE)


def _shards(paths: Sequence[Path]) -> list[_Shard]:
    """A shard that did not end has written no file, so a name without one is a missing shard."""
    present = [path for path in paths if os.path.lexists(path)]
    shards: dict[int, _Shard] = {}
    for shard in map(_read, present or paths):
        _require_alike(next(iter(shards.values()), shard), shard)
        if (earlier := shards.setdefault(shard.index, shard)) is not shard:
            problem = f"{earlier.path} and {shard.path} are both shard {shard.index}/{shard.count}"
            raise BadInput(problem, "Give each shard once.")
    if len(paths) > shard.count:
        absent = next(path for path in paths if path not in present)
        raise BadInput(f"{absent}: no such file, and there are only {shard.count} shards")
    return [shards[index] for index in sorted(shards)]


def _run_by_none(shards: Sequence[_Shard]) -> list[Unchecked]:
    """The first of each stretch."""
    places = set.intersection(*(set(each.not_run) for each in shards))
    return [shards[0].not_run[place] for place in sorted(places) if place - 1 not in places]


def merged(paths: Sequence[Path]) -> Report:
    shards = _shards(paths)
    reports = [each.report for each in shards]
    unchecked = {each for report in reports for each in report.unchecked}
    missing = sorted(set(range(1, shards[0].count + 1)) - {each.index for each in shards})
    whole = Report(
        runs=[run for each in reports for run in each.runs],
        unstarted=sum(each.unstarted for each in reports),
        random_phase=[run for each in reports for run in each.random_phase],
        unchecked=[],
        known=list({bug.name: bug for each in reports for bug in each.known}.values()),
        notes=list(dict.fromkeys(note for each in reports for note in each.notes)),
        linux=reports[0].linux,
        seconds=sum(each.seconds for each in reports),
        missing_shards=missing,
    )
    # A failure ends a search before it has reached all that it can.
    if not any(run.found for run in whole.runs):
        unchecked.update(_run_by_none(shards))
    return replace(whole, unchecked=sorted(unchecked))
