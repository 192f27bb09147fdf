# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab mutate`: break the algorithms mechanically, and list what nothing caught."""

import argparse
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from schedlab import building, documents, files, ui
from schedlab.errors import BadInput
from schedlab.files import own_scratch
from schedlab.linux import tree as linux_tree

from . import builder, command, explorer, line_coverage, mutants, runner
from .explorer import EXIT_CODES, FAIL, INCOMPLETE, PASS, Json, Scenario, Search
from .mutants import Mutant
from .sources import Tree
from .subject import Subject

KILLED, SURVIVED, EQUIVALENT, UNBUILT = "killed", "survived", "equivalent", "does not build"

# A mutant can multiply the states without breaking a rule. This allows about four times as many.
BASE_MEGABYTES, BYTES_PER_ORIGINAL_STATE = 24, 400
MAX_GROWTH = 4

EXAMPLES = """\
  schedlab mutate cid
  schedlab mutate timer --match hrtick --kind guard
  schedlab mutate --lines
  schedlab mutate cid --linux 7.3 --match mm_update_max_cids
  parallel schedlab mutate --jobs 1 --shard {}/4 ::: 1 2 3 4

A mutant that the quick tier cannot tell from the original is listed, with the reason, in
sim/check/bugs/SUBSYSTEM/equivalent.txt, and a line that it does not reach in unreached.txt.

Exit codes: 0 nothing is left unexplained, 1 something is, 2 bad usage, 3 incomplete."""


def _parser() -> argparse.ArgumentParser:
    description = "Remove each barrier, lock, guard and store in turn, and flip each comparison."
    parser = command.new_parser("mutate", description, EXAMPLES)
    add = parser.add_argument
    add("subsystems", nargs="*", metavar="cid|timer|tlb", help="default: all")
    add("--kind", action="append", choices=list(mutants.KINDS), help="may be repeated")
    add("--match", action="append", metavar="TEXT", help="in the file, function or changed code")
    add("--list", action="store_true", help="list the mutants, and run none")
    add("--recheck", action="store_true", help="also run the mutants listed as equivalent")
    add("--lines", action="store_true", help="instead, list the lines that no scenario reaches")
    linux_tree.add_options(parser, against=False)
    return parser


def _mutants(subject: Subject, jobs: int) -> list[Mutant]:
    """Of Linux's files, only the functions that the scenarios reach are the subsystem."""
    found = subject.all_mutants()
    if subject.linux is None:
        return found
    coverage = line_coverage.measure(subject, jobs)
    compiled = (each for each in found if (each.file, each.line) not in coverage.not_compiled)
    return list(filter(coverage.reaching, compiled))


def _choose(subjects: list[Subject], arguments: argparse.Namespace) -> list[tuple[str, Mutant]]:
    """Each value of an option must choose some mutant, or a misspelt one would pass."""

    def matches(mutant: Mutant, text: str) -> bool:
        return text in f"{mutant.file}:{mutant.line} {mutant.key}"

    chosen = [
        (subject.subsystem, mutant)
        for subject in subjects
        for mutant in _mutants(subject, arguments.jobs)
        if mutant.kind in (arguments.kind or mutants.KINDS)
        and any(matches(mutant, text) for text in arguments.match or [""])
    ]
    idle = [
        *(each for each in arguments.subsystems if all(name != each for name, _ in chosen)),
        *(f"--kind {k}" for k in arguments.kind or [] if all(m.kind != k for _, m in chosen)),
        *(
            f"--match {t}"
            for t in arguments.match or []
            if not any(matches(m, t) for _, m in chosen)
        ),
    ]
    if idle:
        problem = f"no mutant fits '{idle[-1]}' and the other options"
        raise BadInput(problem, "See: schedlab mutate --list")
    listed = {each.subsystem: each.reasons("equivalent") for each in subjects}
    if not (arguments.list or arguments.recheck) and all(m.key in listed[n] for n, m in chosen):
        raise BadInput("these mutants are all listed as equivalent", "--recheck runs them.")
    return command.share(chosen, arguments.shard, "mutants")


@dataclass
class _Judge:
    subject: Subject
    megabytes: int
    coverage: line_coverage.Coverage
    kills: Counter[tuple[str, str]] = field(default_factory=Counter)  # by function and scenario
    cancel: threading.Event = field(default_factory=threading.Event)

    @staticmethod
    def start(subject: Subject, arguments: argparse.Namespace) -> "_Judge":
        coverage = line_coverage.measure(subject, arguments.jobs)
        megabytes = runner.memory_share(None, arguments.jobs, arguments.shard) // arguments.jobs
        return _Judge(subject, megabytes, coverage)

    def _reached_by(self, mutant: Mutant) -> frozenset[str]:
        """A scenario that never runs the line cannot tell the difference."""
        for line in self.coverage.lines:
            if (line.file, line.number) == (mutant.file, mutant.line):
                return line.reached_by
        return self.coverage.reaching(mutant) or frozenset(self.coverage.states)

    def _promise(self, mutant: Mutant, scenario: str) -> float:
        """A scenario that killed a mutant of this function will likely kill the next."""
        return (1 + 100 * self.kills[mutant.function, scenario]) / self.coverage.states[scenario]

    def _bounded(self, scenario: Scenario) -> Search:
        room = self.coverage.states[scenario.name] * BYTES_PER_ORIGINAL_STATE >> 20
        search = replace(Search.of(scenario), megabytes=BASE_MEGABYTES + room)
        if self.subject.linux is None:
            return search
        # Linux's states are larger, and only a safety rule fails it.
        room = MAX_GROWTH * self.coverage.peak_bytes[scenario.name] >> 20
        return replace(search, megabytes=BASE_MEGABYTES + room, strict=False)

    def run(self, mutant: Mutant) -> Json:
        reached_by = self._reached_by(mutant)
        if not reached_by:
            return {"result": SURVIVED}
        text = mutant.applied_to(self.subject.texts()[mutant.file])
        content = files.Content(text.encode(errors="surrogateescape"))
        try:
            program = self.subject.build({mutant.file: content})
        except building.CompileError:
            return {"result": UNBUILT}

        listed = [each for each in explorer.scenarios(program) if each.name in reached_by]
        listed.sort(key=lambda each: -self._promise(mutant, each.name))
        searches = [self._bounded(each) for each in listed]
        run = runner.Runner(
            1, megabytes=self.megabytes, show_progress=False, cancel=self.cancel
        ).run
        results = run(searches, stop_at=lambda result: result.verdict == FAIL)
        verdict = runner.overall_verdict(results)
        if verdict != FAIL:
            return {"result": SURVIVED if verdict == PASS else INCOMPLETE}
        last = results[-1]
        self.kills[mutant.function, last.search.scenario.name] += 1
        return {
            "result": KILLED,
            "invariant": last.invariant,
            "scenario": last.search.scenario.name,
        }


def _describe(mutant: Mutant) -> Json:
    keys = ("file", "line", "function", "kind", "code", "key")
    return {key: getattr(mutant, key) for key in keys}


def _print_entry(entry: Json) -> None:
    ui.progress("")
    where = f"{entry['file']}:{entry['line']}"
    print(f"{entry.get('result', ''):14} {where}  {entry['key']}".lstrip(), flush=True)


def _run_mutants(
    subject: Subject, chosen: list[Mutant], arguments: argparse.Namespace
) -> list[Json]:
    equivalent = subject.reasons("equivalent")
    judge = _Judge.start(subject, arguments)

    def entry_for(mutant: Mutant) -> Json:
        reason = equivalent.get(mutant.key)
        outcome = {"result": SURVIVED} if reason and not arguments.recheck else judge.run(mutant)
        if reason and outcome["result"] == SURVIVED:
            outcome = {"result": EQUIVALENT, "reason": reason}
        return _describe(mutant) | outcome

    entries = []
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        for entry in pool.map(entry_for, chosen):
            entries.append(entry)
            if entry["result"] not in (KILLED, EQUIVALENT) and not arguments.json:
                _print_entry(entry)
            ui.progress(f"{subject.subsystem}: {len(entries)} of {len(chosen)} mutants")
    finally:
        judge.cancel.set()
        pool.shutdown(cancel_futures=True)
    ui.progress("")
    return entries


def _report(entries: list[Json], seconds: float, as_json: bool) -> int:
    counts = Counter(entry["result"] for entry in entries)
    # A mutant that does not build, or whose search was cut short, counts against the score.
    candidates = len(entries) - counts[EQUIVALENT]
    score = counts[KILLED] / candidates if candidates else None
    if as_json:
        documents.print_json(
            {"mutants": entries, "counts": counts, "score": score, "seconds": seconds}
        )
    else:
        print(f"{len(entries)} mutants: " + ", ".join(f"{n} {what}" for what, n in counts.items()))
        if score is not None:
            print(f"{score:.1%} of those not listed as equivalent were killed, in {seconds:.0f} s")
    return EXIT_CODES[FAIL if counts[SURVIVED] else INCOMPLETE if counts[INCOMPLETE] else PASS]


def _report_lines(subjects: list[Subject], arguments: argparse.Namespace) -> int:
    entries, total = [], 0
    for subject in subjects:
        listed = subject.reasons("unreached")
        lines = line_coverage.measure(subject, arguments.jobs).lines
        total += len(lines)
        entries += [
            {
                "file": line.file,
                "line": line.number,
                "key": line.key,
                "reason": listed.get(line.key),
            }
            for line in lines
            if not line.reached_by
        ]
    unexplained = [entry for entry in entries if not entry["reason"]]
    if arguments.json:
        documents.print_json({"lines": total, "unreached": entries})
    else:
        for entry in unexplained:
            _print_entry(entry)
        explained = len(entries) - len(unexplained)
        print(f"{total - len(entries)} of {total} lines reached, {explained} listed with a reason")
    return EXIT_CODES[FAIL if unexplained else PASS]


def _run(arguments: argparse.Namespace) -> int:
    started = time.monotonic()
    subsystems = Tree().select_subsystems(arguments.subsystems)
    linux, compiler = linux_tree.from_options(arguments, None), builder.Compiler(arguments.cc)
    subjects = [Subject(name, compiler, linux) for name in subsystems]
    if arguments.lines:
        command.refuse_beside(arguments, "--lines", ("kind", "match", "shard", "list", "recheck"))
        return _report_lines(subjects, arguments)

    chosen = _choose(subjects, arguments)
    if arguments.list:
        entries = [_describe(mutant) for _, mutant in chosen]
        if arguments.json:
            documents.print_json({"mutants": entries})
        else:
            for entry in entries:
                _print_entry(entry)
        return 0

    entries = []
    for subject in subjects:
        if own := [mutant for name, mutant in chosen if name == subject.subsystem]:
            entries += _run_mutants(subject, own, arguments)
    return _report(entries, round(time.monotonic() - started, 1), arguments.json)


@own_scratch()
def main(argv: Sequence[str]) -> int:
    return _run(_parser().parse_args(argv))
