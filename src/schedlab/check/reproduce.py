# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab reproduce`: put a known bug back, and let the general scenarios find it."""

import argparse
import difflib
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from schedlab import documents, tables
from schedlab.building import CompileError
from schedlab.documents import Json
from schedlab.errors import BadInput
from schedlab.files import own_scratch
from schedlab.linux import tree as linux_tree
from schedlab.linux.tree import Linux
from schedlab.patches import PatchError

from . import builder, command, explorer, failure, runner, sources
from .bugs import BUGS, STOCK_BUGS, Bug
from .counterexample import Counterexample
from .explorer import EXIT_CODES, FAIL, INCOMPLETE, PASS, Result, Search
from .linux.change import change_in

SCENARIO_SECONDS = 600

EXAMPLES = """\
  schedlab reproduce task-to-cpu-direct-handover
  schedlab reproduce mode-and-transit-in-two-words --memory sc
  schedlab reproduce --all --quick
  schedlab reproduce --linux 7.3 failed-exec-returns-without-id

Exit codes: 0 every bug was found, 1 one was not, 2 bad usage, 3 a search was cut short."""


def known_bugs(linux: Linux | None = None) -> list[Bug]:
    """On a Linux tree: the patches of its release, and the bugs that stock trees have."""
    if linux is None:
        return [Bug.read(path) for path in sorted(BUGS.glob("*/*.patch"))]
    patches = map(Bug.read, sorted(BUGS.glob(f"linux-{linux.release}/*/*.patch")))
    stock = map(Bug.read, sorted(STOCK_BUGS.glob("*/*.txt")))
    return [*patches, *(bug for bug in stock if not bug.seen_in or linux.release in bug.seen_in)]


def _parser() -> argparse.ArgumentParser:
    description = (
        "Put a known bug back into a copy of src/ or of Linux, and show its counterexample."
    )
    parser = command.new_parser("reproduce", description, EXAMPLES)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("name", nargs="?", metavar="NAME", help="a bug, or cid, timer or tlb")
    which.add_argument("--all", action="store_true", help="every bug, without the stories")
    which.add_argument("--list", action="store_true", help="list the bugs")
    add = parser.add_argument
    add("--quick", action="store_true", help="use only the scenarios of a bare `schedlab check`")
    add("--memory", choices=("sc", "weak"), help="as for `schedlab check`")
    linux_tree.add_options(parser, against=False)
    failure.add_options(parser)
    return parser


def _select(arguments: argparse.Namespace, linux: Linux | None) -> list[Bug]:
    bugs = known_bugs(linux)
    if linux and not bugs:
        raise BadInput(f"no bugs are listed for Linux {linux.release}")
    if arguments.name is not None:
        names = [bug.name for bug in bugs]
        bugs = [bug for bug in bugs if arguments.name in (bug.name, bug.subsystem)]
        if not bugs:
            close = difflib.get_close_matches(arguments.name, names, n=1)
            hint = f"Did you mean {close[0]}?" if close else "See: schedlab reproduce --list"
            raise BadInput(f"there is no bug '{arguments.name}'", hint)
    return command.share(bugs, arguments.shard, "bugs")


def _search(
    bug: Bug, program: builder.Program, arguments: argparse.Namespace, *, strict: bool
) -> list[Result]:
    searches = [
        replace(
            Search.of(each),
            memory=arguments.memory or each.memory,
            seconds=SCENARIO_SECONDS,
            ignored=bug.ignoring,
            strict=strict,
            exposed=() if bug.patch else (bug.name,),
        )
        for each in explorer.scenarios(program)
        if not each.refusal
        and (each.tier != "deep" or not arguments.quick)
        and (each.memory == "weak" or arguments.memory != "weak")
    ]
    megabytes = runner.memory_share(None, arguments.jobs, arguments.shard)
    run = runner.Runner(arguments.jobs, megabytes=megabytes, label=f"{bug.name}: ").run
    results = run([each for each in searches if each.scenario.name == bug.try_first])
    if not any(map(bug.shown_by, results)):
        rest = [each for each in searches if each.scenario.name != bug.try_first]
        results += run(rest, stop_at=bug.shown_by)
    return results


def _reproduce(
    bug: Bug, linux: Linux | None, arguments: argparse.Namespace, files: failure.Files | None
) -> Json:
    """With `files`, the story is told."""
    started = time.monotonic()
    results, problem = [], None
    try:
        linux = linux.patched(bug.patch) if linux and bug.patch else linux
        with sources.Tree().patched(None if linux else bug.patch) as tree:
            change = change_in(tree, linux, builder.Compiler(arguments.cc))
            # In Linux, only a safety rule counts as finding a bug, as it does for `check`.
            results = _search(bug, change.as_it_is(bug.subsystem), arguments, strict=not linux)
            if files:
                results = [change.with_changed_lines(r) if bug.shown_by(r) else r for r in results]
    except (PatchError, CompileError) as error:
        # An edit to src/ can outdate one patch, which must not end the others' searches.
        if files:
            raise
        problem = error.problem
    hit = next(filter(bug.shown_by, results), None)
    others = sorted({r.invariant or "" for r in results if r.has_story and not bug.shown_by(r)})
    report: Json = {
        "name": bug.name,
        "found": hit is not None,
        "invariant": hit and hit.invariant,
        "steps": len(hit.raw["steps"]) if hit else 0,
        "seconds": round(time.monotonic() - started, 3),
        "subsystem": bug.subsystem,
        "scenario": hit and hit.search.scenario.name,
        "tier": hit and hit.search.scenario.tier,
        "memory": hit and hit.search.memory,
        "other_invariants": others,
        "incomplete": not hit and any(result.verdict == INCOMPLETE for result in results),
        "problem": problem,
    }
    if hit and files:
        found = Counterexample.of(hit, bug.patch, linux)
        saved_as = files.write(found)
        if not arguments.json:
            print(f"{bug.name}: {bug.summary}\n")
            failure.show(found, verbose=arguments.verbose, saved_as=saved_as)
    return report


def _print_report(report: Json) -> None:
    if report["found"]:
        word = command.paint_verdict("found  ", PASS)
        steps = tables.amount(report["steps"], "step")
        what = f"{report['invariant']} in {report['scenario']}, {steps}"
    else:
        word = command.paint_verdict("missed ", FAIL)
        what = "a search was cut short" if report["incomplete"] else "no scenario shows it"
        if report["other_invariants"]:
            what = f"it breaks only {', '.join(report['other_invariants'])}"
        what = report["problem"] or what
    print(f"{word} {report['name']:42} {what}, {report['seconds']:.1f} s", flush=True)


def _run(arguments: argparse.Namespace) -> int:
    linux = linux_tree.from_options(arguments, None)
    bugs = _select(arguments, linux)
    if arguments.list:
        command.refuse_beside(arguments, "--list", ("save", "perfetto"))
        keys = ("name", "subsystem", "summary", "breaks")
        entries = [{key: getattr(bug, key) for key in keys} for bug in bugs]
        command.print_list(arguments, "bugs", entries, keys[:3])
        return 0

    single = [bug.name for bug in bugs] == [arguments.name]
    for option in "save", "perfetto":
        if getattr(arguments, option) is not None and not single:
            raise BadInput(f"--{option} needs the name of one bug")
    reports = []
    with failure.files(arguments, [Path(bug.patch.name) for bug in bugs if bug.patch]) as files:
        for bug in bugs:
            reports.append(_reproduce(bug, linux, arguments, files if single else None))
            if not arguments.json:
                _print_report(reports[-1])

    missed = [report for report in reports if not report["found"]]
    if arguments.json:
        documents.print_json({"bugs": reports})
    elif not single:
        quick = sum(report["found"] and report["tier"] != "deep" for report in reports)
        print(f"\n{len(bugs) - len(missed)} of {len(bugs)} found, {quick} by the quick tier")
    if not missed:
        return 0
    return EXIT_CODES[INCOMPLETE if all(report["incomplete"] for report in missed) else FAIL]


@own_scratch()
def main(argv: Sequence[str]) -> int:
    return _run(_parser().parse_args(argv))
