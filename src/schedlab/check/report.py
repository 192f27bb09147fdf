# SPDX-License-Identifier: GPL-2.0-only
"""What `schedlab check` found, and the ways to print it: text, JSON and KTAP."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from schedlab import tables
from schedlab.documents import Json
from schedlab.linux.tree import Choice

from . import command, failure
from .counterexample import Counterexample
from .coverage.probes import Unchecked
from .explorer import FAIL, INCOMPLETE, KNOWN, PASS
from .listing import LINE_WIDTH

FINGERPRINT_BITS = 128


@dataclass(frozen=True)
class Run:
    result: Json
    found: Counterexample | None = None
    saved_as: str | None = None


@dataclass(frozen=True)
class KnownBug:
    name: str
    invariant: str
    summary: str


@dataclass(frozen=True)
class Report:
    runs: Sequence[Run]
    unstarted: int  # searches that a failure made needless
    random_phase: Sequence[Json]  # one that fails is among the runs instead
    unchecked: Sequence[Unchecked]
    known: Sequence[KnownBug]
    notes: Sequence[str]
    linux: Choice | None
    seconds: float
    missing_shards: Sequence[int] = ()

    @property
    def results(self) -> list[Json]:
        return [run.result for run in self.runs]

    @property
    def was_cut(self) -> bool:
        is_short = any(each["verdict"] != PASS for each in self.results)
        return bool(is_short or self.unstarted or self.missing_shards)

    @property
    def verdict(self) -> str:
        if any(each["verdict"] == FAIL for each in self.results):
            return FAIL
        if self.was_cut or self.unchecked or not self.runs:
            return INCOMPLETE
        return KNOWN if self.known else PASS


def _phase_line(report: Report) -> str:
    runs, cut = (sum(each[key] for each in report.random_phase) for key in ("runs", "cut_runs"))
    if not runs:
        return "random phase: no runs were made"
    cpus = sorted({each["cpus"] for each in report.random_phase if each["runs"]})
    sizes = f"{cpus[0]} to {cpus[-1]}" if cpus[1:] else cpus[0]
    short = f"; a limit cut {cut:,} short" if cut else ""
    return f"random phase: {runs:,} runs on {sizes} CPUs found nothing{short}"


def _missing_line(report: Report) -> str:
    return f"missing shards: {textwrap.shorten(' '.join(map(str, report.missing_shards)), 80)}"


def _unchecked_lines(report: Report) -> Iterator[str]:
    for each in report.unchecked:
        yield f"unchecked: {tables.printable(each.file)}:{each.line}: {each.reason}"


def _print_verdict(report: Report) -> None:
    verdict, results = report.verdict, report.results
    short = "everything was searched" if report.was_cut else "all changed code ran"
    other = "other " if any(result["ignored"] for result in results) else ""
    meaning = {
        PASS: f"no {other}rule is broken within the bounds above (*: any number of times)",
        KNOWN: "no rule is broken within the bounds above, except by the known bugs",
        FAIL: "a rule is broken",
        INCOMPLETE: f"no {other}rule was found broken, but not {short}",
    }
    print(f"{command.paint_verdict(verdict, verdict)}: {meaning[verdict]}")
    states = sum(result["states"] for result in results)
    searches = f"{len(results)} of {len(results) + report.unstarted} searches"
    print(f"{searches}, {states:,} states, {report.seconds:.1f} s", end="")
    if verdict == PASS and states:
        risk = sum(result["states"] ** 2 for result in results) / 2 ** (FINGERPRINT_BITS + 1)
        print(f"; chance that a hash collision hid a state: below {risk:.0e}", end="")
    print()


def print_text(report: Report, *, verbose: bool) -> None:
    for run in report.runs:
        if run.found:
            print()
            failure.show(run.found, verbose=verbose, saved_as=run.saved_as)
    print()
    for note in report.notes:
        print(f"note: {tables.printable(note)}")
    for bug in report.known:
        print(f"known: {bug.name} ({bug.invariant}): {bug.summary}")
    if report.known and report.linux:
        words = [report.known[0].name, *replace(report.linux, against=None).words()]
        print(f"for a story: schedlab reproduce {shlex.join(words)}")
    models = {r["scenario"].partition("/")[0]: r["model"] for r in report.results}
    for subsystem, model in models.items():
        print(textwrap.fill(f"{subsystem}: {model}.", LINE_WIDTH, subsequent_indent="  "))
    for line in _unchecked_lines(report):
        print(line)
    if report.random_phase:
        print(_phase_line(report))
    if report.missing_shards:
        print(_missing_line(report))
    _print_verdict(report)


def as_json(report: Report) -> Json:
    runs = [dict(each) for each in report.results]
    for entry, run in zip(runs, report.runs, strict=True):
        if run.found:
            entry.update(counterexample=run.saved_as, story=list(map(asdict, run.found.story)))
    return {
        "verdict": report.verdict,
        "runs": runs,
        "random_phase": report.random_phase,
        "unchecked": list(map(asdict, report.unchecked)),
        "known": [{"name": bug.name, "invariant": bug.invariant} for bug in report.known],
        "notes": report.notes,
        **({"missing_shards": report.missing_shards} if report.missing_shards else {}),
    }


def _ktap_tests(report: Report, *, verbose: bool) -> Iterator[tuple[str, str, Sequence[str]]]:
    """Each one's result, description and diagnostic lines."""
    for run in report.runs:
        result = run.result
        name = " with ".join([result["scenario"], *result["exposed"]])
        if run.found:
            told = failure.as_text(run.found, verbose=verbose, saved_as=run.saved_as)
            yield "not ok", name, told.splitlines()
        elif result["verdict"] == INCOMPLETE:
            yield "not ok", f"{name} # ERROR incomplete", [result["detail"]]
        else:
            said = filter(None, [result["bounds"], result["detail"]])
            yield "ok" if result["verdict"] == PASS else "not ok", name, list(said)
    # --strict makes failures of them.
    failed = {name for run in report.runs if run.found for name in run.result["exposed"][-1:]}
    for bug in report.known:
        if bug.name not in failed:
            yield "ok", f"{bug.name} # XFAIL known", [f"{bug.invariant}: {bug.summary}"]
    if report.unchecked:
        yield "not ok", "the change ran # ERROR incomplete", list(_unchecked_lines(report))
    if report.missing_shards:
        yield "not ok", "every shard is there # ERROR incomplete", [_missing_line(report)]


def print_ktap(report: Report, *, verbose: bool) -> None:
    tests = list(_ktap_tests(report, verbose=verbose))
    print(f"KTAP version 1\n1..{len(tests)}")
    for number, (result, description, lines) in enumerate(tests, 1):
        print("".join(f"# {line}".rstrip() + "\n" for line in lines), end="")
        print(f"{result} {number} {description}")
    for note in report.notes:
        print(f"# note: {tables.printable(note)}")
    if report.random_phase:
        print(f"# {_phase_line(report)}")
    print(f"# verdict: {report.verdict}")
