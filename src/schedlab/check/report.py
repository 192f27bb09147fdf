# SPDX-License-Identifier: GPL-2.0-only
"""What `schedlab check` found, and the ways to print it: text, JSON and KTAP."""

import shlex
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from schedlab import documents, tables
from schedlab.linux.tree import Choice

from . import command, failure, runner
from .bugs import Bug
from .counterexample import Counterexample
from .coverage.probes import Unchecked
from .explorer import FAIL, INCOMPLETE, KNOWN, PASS, Result

FINGERPRINT_BITS = 128
LINE_WIDTH = 96


@dataclass(frozen=True)
class Run:
    result: Result
    found: Counterexample | None = None
    saved_as: str | None = None


@dataclass(frozen=True)
class Report:
    runs: Sequence[Run]
    unstarted: int  # searches that a failure made needless
    unchecked: Sequence[Unchecked]
    known: Mapping[Bug, Result]
    notes: Sequence[str]
    linux: Choice | None
    seconds: float

    @property
    def results(self) -> list[Result]:
        return [run.result for run in self.runs]

    @property
    def verdict(self) -> str:
        searched = runner.overall_verdict(self.results)
        if searched != PASS:
            return searched
        if self.unchecked or not self.runs:
            return INCOMPLETE
        return KNOWN if self.known else PASS


def print_result(result: Result) -> None:
    search = result.search
    size = f"{failure.size(search.cpus, search.tasks)}, {search.memory}"
    count, unit = ("transitions", "steps") if search.mode == "random" else ("states", "states")
    verdict = command.paint_verdict(f"{result.verdict:10}", result.verdict)
    work = f"{result.count(count):>11,} {unit:6} {result.seconds:5.1f} s"
    print(f"{verdict} {search.scenario.name:26} {size:22} {work}")
    notes = [result.bounds()]
    if result.raw.get("history_capped"):
        notes[0] += "; history capped at 3 stores a location"
    if result.detail and not result.has_story:
        notes.append(": ".join(filter(None, [result.invariant, result.detail])))
    print("".join(f"           {note}\n" for note in notes), end="", flush=True)


def _unchecked_lines(report: Report) -> Iterator[str]:
    for each in report.unchecked:
        yield f"unchecked: {tables.printable(each.file)}:{each.line}: {each.reason}"


def _print_verdict(report: Report) -> None:
    verdict, results = report.verdict, report.results
    was_cut = runner.overall_verdict(results) != PASS
    short = "everything was searched" if was_cut else "all changed code ran"
    other = "other " if any(result.search.ignored for result in results) else ""
    meaning = {
        PASS: f"no {other}rule is broken within the bounds above (*: any number of times)",
        KNOWN: "no rule is broken within the bounds above, except by the known bugs",
        FAIL: "a rule is broken",
        INCOMPLETE: f"no {other}rule was found broken, but not {short}",
    }
    print(f"{command.paint_verdict(verdict, verdict)}: {meaning[verdict]}")
    states = sum(result.count("states") for result in results)
    searches = f"{len(results)} of {len(results) + report.unstarted} searches"
    print(f"{searches}, {states:,} states, {report.seconds:.1f} s", end="")
    if verdict == PASS and states:
        risk = sum(result.count("states") ** 2 for result in results) / 2 ** (FINGERPRINT_BITS + 1)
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
    for bug, shown in report.known.items():
        print(f"known: {bug.name} ({shown.invariant}): {bug.summary}")
    if report.known and report.linux:
        words = [next(iter(report.known)).name, *replace(report.linux, against=None).words()]
        print(f"for a story: schedlab reproduce {shlex.join(words)}")
    models = {r.search.scenario.subsystem: r.search.scenario.model for r in report.results}
    for subsystem, model in models.items():
        print(textwrap.fill(f"{subsystem}: {model}.", LINE_WIDTH, subsequent_indent="  "))
    for line in _unchecked_lines(report):
        print(line)
    _print_verdict(report)


def print_json(report: Report) -> None:
    runs = [run.result.as_json() for run in report.runs]
    for entry, run in zip(runs, report.runs, strict=True):
        if run.found:
            entry.update(counterexample=run.saved_as, story=list(map(asdict, run.found.story)))
    known = [{"name": bug.name, "invariant": hit.invariant} for bug, hit in report.known.items()]
    documents.print_json(
        {
            "verdict": report.verdict,
            "runs": runs,
            "unchecked": list(map(asdict, report.unchecked)),
            "known": known,
            "notes": list(report.notes),
        }
    )


def _ktap_tests(report: Report, *, verbose: bool) -> Iterator[tuple[str, str, Sequence[str]]]:
    """Each one's result, description and diagnostic lines."""
    for run in report.runs:
        result, search = run.result, run.result.search
        name = " with ".join([search.scenario.name, *search.exposed])
        if run.found:
            told = failure.as_text(run.found, verbose=verbose, saved_as=run.saved_as)
            yield "not ok", name, told.splitlines()
        elif result.verdict == INCOMPLETE:
            yield "not ok", f"{name} # ERROR incomplete", [result.detail]
        else:
            said = filter(None, [result.bounds(), result.detail])
            yield "ok" if result.verdict == PASS else "not ok", name, list(said)
    for bug, shown in report.known.items():
        if shown not in report.results:  # --strict has made a failure of it
            yield "ok", f"{bug.name} # XFAIL known", [f"{shown.invariant}: {bug.summary}"]
    if report.unchecked:
        yield "not ok", "the change ran # ERROR incomplete", list(_unchecked_lines(report))


def print_ktap(report: Report, *, verbose: bool) -> None:
    tests = list(_ktap_tests(report, verbose=verbose))
    print(f"KTAP version 1\n1..{len(tests)}")
    for number, (result, description, lines) in enumerate(tests, 1):
        print("".join(f"# {line}".rstrip() + "\n" for line in lines), end="")
        print(f"{result} {number} {description}")
    for note in report.notes:
        print(f"# note: {tables.printable(note)}")
    print(f"# verdict: {report.verdict}")
