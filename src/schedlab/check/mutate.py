# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab mutate`: break the algorithms mechanically, and list what nothing caught."""

import argparse
import functools
import hashlib
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from schedlab import documents, options, ui
from schedlab.documents import Json
from schedlab.errors import BadInput
from schedlab.files import own_scratch
from schedlab.linux import tree as linux_tree

from . import builder, command, line_coverage, mutants, reasons, runner, score
from .explorer import EXIT_CODES, FAIL, INCOMPLETE, PASS
from .line_coverage import Coverage, Line
from .mutants import Mutant
from .sources import Tree
from .subject import Subject
from .trial import NOTED, SURVIVED, UNBUILT, Judge

EXAMPLES = """\
  schedlab mutate cid
  schedlab mutate timer --match hrtick --kind guard
  schedlab mutate --lines
  schedlab mutate cid --linux 7.3 --match mm_update_max_cids
  schedlab mutate --linux 7.3 --sample 100
  parallel schedlab mutate --jobs 1 --shard {}/4 ::: 1 2 3 4

A mutant that no safety rule kills is listed, with the argument, in equivalent.txt, cost-only.txt
or blind-spots.txt of sim/check/bugs/[linux-VERSION/]SUBSYSTEM, and a line that the quick tier
does not reach in unreached.txt. Outcomes are kept, so an interrupted run goes on where it was.

Exit codes: 0 nothing is left unexplained, 1 something is, or is wrongly listed, 2 bad usage,
3 incomplete."""


def _parser() -> argparse.ArgumentParser:
    description = "Remove each barrier, lock, guard and store in turn, and flip each comparison."
    parser = command.new_parser("mutate", description, EXAMPLES)
    add = parser.add_argument
    add("subsystems", nargs="*", metavar="cid|timer|tlb", help="default: all")
    add("--kind", action="append", choices=list(mutants.KINDS), help="may be repeated")
    add("--match", action="append", metavar="TEXT", help="in the file, function or changed code")
    add("--list", action="store_true", help="list the mutants, and run none")
    add("--sample", type=options.whole_number(1, 2**30), metavar="N", help="estimate from N")
    add("--seed", type=options.whole_number(0, 2**40), metavar="N", help="for --sample")
    add("--lines", action="store_true", help="instead, list the lines that no scenario reaches")
    linux_tree.add_options(parser, against=False)
    return parser


def _mutants(subject: Subject, coverage_of: Callable[[str], Coverage]) -> list[Mutant]:
    """Of Linux's files, only the functions that the scenarios reach are the subsystem."""
    found = subject.all_mutants
    if subject.linux is None:
        return found
    coverage = coverage_of(subject.subsystem)
    compiled = (each for each in found if (each.file, each.line) not in coverage.not_compiled)
    return list(filter(coverage.in_function, compiled))


def _choose(
    subjects: list[Subject], coverage_of: Callable[[str], Coverage], arguments: argparse.Namespace
) -> list[tuple[str, Mutant]]:
    """Each value of an option must choose some mutant, or a misspelt one would pass."""

    def matches(mutant: Mutant, text: str) -> bool:
        return text in f"{mutant.file}:{mutant.line} {mutant.key}"

    chosen = [
        (subject.subsystem, mutant)
        for subject in subjects
        for mutant in _mutants(subject, coverage_of)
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
    return chosen


def _sample(chosen: list[tuple[str, Mutant]], size: int, seed: int) -> list[tuple[str, Mutant]]:
    """A larger sample has all of a smaller one, whose outcomes are kept."""

    def lot(each: tuple[str, Mutant]) -> bytes:
        return hashlib.sha256(ascii((seed, each[0], each[1].file, each[1].key)).encode()).digest()

    drawn = set(sorted(chosen, key=lot)[:size])
    return [each for each in chosen if each in drawn]


def _describe(mutant: Mutant) -> Json:
    keys = ("file", "line", "function", "kind", "code", "key")
    return {key: getattr(mutant, key) for key in keys}


def _print_entry(entry: Json) -> None:
    ui.progress("")
    where = f"{entry['file']}:{entry['line']}"
    print(f"{entry.get('result', ''):14} {where}  {entry['key']}".lstrip())
    if "scenario" in entry:
        claim = f"listed as {entry['listed']}, but " if entry.get("wrongly_listed") else ""
        print(f"{'':14} {claim}{entry.get('invariant') or entry['detail']} in {entry['scenario']}")
    print(end="", flush=True)


def _run_mutants(
    judges: dict[str, Judge], chosen: list[tuple[str, Mutant]], arguments: argparse.Namespace
) -> list[Json]:
    lists = {name: reasons.listed_mutants(each.subject.folder) for name, each in judges.items()}

    def entry_for(each: tuple[str, Mutant]) -> Json:
        subsystem, mutant = each
        listed = lists[subsystem].get(mutant.key)
        outcome = judges[subsystem].judge(mutant, thorough=listed is not None)
        return {"subsystem": subsystem} | _describe(mutant) | score.beside_list(outcome, listed)

    entries = []
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        for entry in pool.map(entry_for, chosen):
            entries.append(entry)
            is_open = entry["result"] in (SURVIVED, NOTED, INCOMPLETE, UNBUILT)
            if (is_open or entry.get("wrongly_listed")) and not arguments.json:
                _print_entry(entry)
            ui.progress(f"{len(entries)} of {len(chosen)} mutants")
    finally:
        for judge in judges.values():
            judge.cancel.set()
        pool.shutdown(cancel_futures=True)
    ui.progress("")
    return entries


def _report(figures: score.Score, lines: list[Line], seconds: float, *, as_json: bool) -> int:
    reached = sum(bool(line.reached_by) for line in lines)
    if as_json:
        rest = {"lines": len(lines), "lines_reached": reached, "seconds": round(seconds, 1)}
        documents.print_json({"mutants": figures.entries, **figures.as_json(), **rest})
    else:
        print(*figures.lines(), sep="\n")
        print(f"the quick tier reaches {reached:,} of {len(lines):,} lines; {seconds:.0f} s")
    return figures.exit_code


def _report_lines(subjects: list[Subject], arguments: argparse.Namespace) -> int:
    entries, total = [], 0
    for subject in subjects:
        listed = reasons.read(subject.folder, "unreached")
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
    if arguments.seed is not None and not arguments.sample:
        raise BadInput("--seed needs --sample")
    subsystems = Tree().select_subsystems(arguments.subsystems)
    linux, compiler = linux_tree.from_options(arguments, None), builder.Compiler(arguments.cc)
    subjects = [Subject(name, compiler, linux) for name in subsystems]
    if arguments.lines:
        others = ("kind", "match", "shard", "list", "sample")
        command.refuse_beside(arguments, "--lines", others)
        return _report_lines(subjects, arguments)

    @functools.cache
    def coverage_of(name: str) -> Coverage:
        return line_coverage.measure(subjects[subsystems.index(name)], arguments.jobs)

    chosen = everything = _choose(subjects, coverage_of, arguments)
    if arguments.sample:
        chosen = _sample(everything, arguments.sample, arguments.seed or 0)
    chosen = command.share(chosen, arguments.shard, "mutants")
    if arguments.list:
        entries = [_describe(mutant) for _, mutant in chosen]
        if arguments.json:
            documents.print_json({"mutants": entries})
        else:
            for entry in entries:
                _print_entry(entry)
        return 0

    megabytes = runner.memory_share(None, arguments.jobs, arguments.shard) // arguments.jobs
    judges = {
        each.subsystem: Judge(each, coverage_of(each.subsystem), max(1, megabytes))
        for each in subjects
        if any(name == each.subsystem for name, _ in chosen)
    }
    entries = _run_mutants(judges, chosen, arguments)
    figures = score.Score(entries, len(everything if arguments.sample else entries))
    lines = [line for judge in judges.values() for line in judge.coverage.lines]
    return _report(figures, lines, time.monotonic() - started, as_json=arguments.json)


@own_scratch()
def main(argv: Sequence[str]) -> int:
    return _run(_parser().parse_args(argv))
