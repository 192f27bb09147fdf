# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab check`: choose the searches, run them, and give a verdict."""

import argparse
import math
import shlex
import textwrap
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from schedlab import documents, options, tables
from schedlab.errors import BadInput
from schedlab.files import own_scratch
from schedlab.linux import tree as linux_tree
from schedlab.patches import Patch

from . import builder, command, explorer, failure, replay, runner, sources
from .change import Change, own_edits
from .counterexample import Counterexample
from .coverage.probes import Unchecked
from .explorer import EXIT_CODES, FAIL, INCOMPLETE, KNOWN, PASS, TIERS, Result, Scenario, Search
from .linux import build as linux_build
from .linux import known
from .linux.change import LinuxChange

# A quick scenario takes seconds. A change or a larger size can make it endless.
QUICK_SCENARIO_SECONDS = 180
RANDOM_CPUS, RANDOM_TASKS = 4, 6
FINGERPRINT_BITS = 128
LINE_WIDTH = 96
SEE_LIST = "See: schedlab check --list"
# A replayed file says what is run, and how. The limits are harmless: it ends at once.
SEARCH_OPTIONS = (
    *("subsystems", "scenario", "list", "deep", "tour", "cpus", "tasks", "memory", "random"),
    *("seed", "shard", "save", "keep_going", "ignore", "no_reduce", "O0"),
    "strict",
)

EXAMPLES = """\
  schedlab check                          the quick tier of all three subsystems
  schedlab check cid --patch my.diff      check a change, leaving the checkout alone
  schedlab check tlb --cpus 6 --random 60
  parallel schedlab check --deep --jobs 1 --shard {}/4 ::: 1 2 3 4

Exit codes: 0 pass, 1 a violation, 2 bad usage or input, 3 incomplete: a search was cut short,
or some of the change (--patch, and uncommitted edits of src/) did not run."""


def _parser() -> argparse.ArgumentParser:
    parser = command.new_parser(
        "check", "Explore every interleaving of the code in src/.", EXAMPLES
    )
    add = parser.add_argument
    add("subsystems", nargs="*", metavar="cid|timer|tlb", help="default: all")
    add("--scenario", action="append", metavar="NAME", help="only this one; may be repeated")
    add("--list", action="store_true", help="list the scenarios, and run none")
    tier = parser.add_mutually_exclusive_group()
    tier.add_argument("--deep", action="store_true", help="add the scenarios that take minutes")
    tier.add_argument("--tour", action="store_true", help="only those that take a moment")
    add("--cpus", type=options.whole_number(1, explorer.MAX_CPUS), metavar="N")
    add("--tasks", type=options.whole_number(1, explorer.MAX_TASKS), metavar="N")
    add(
        "--memory",
        choices=("sc", "weak"),
        help="sc: everything under sequential consistency; weak: the scenarios sized for weak "
        "memory, or those named (default: each scenario's own)",
    )
    options.add_patch(parser)
    linux_tree.add_options(parser)
    add("--strict", action="store_true", help="fail on a policy rule or a known bug of Linux too")
    add("--random", type=command.seconds, metavar="SECONDS", help="random runs, with no budgets")
    add("--seed", type=options.whole_number(0, 2**40), metavar="N", help="for --random")
    add("--replay", action=options.Once, type=Path, metavar="FILE", help="run a counterexample")
    add("--time-limit", type=command.seconds, metavar="SECONDS", help="for all searches together")
    add("--memory-limit", type=options.whole_number(1, 2**30), metavar="MB", help="likewise")
    failure.add_options(parser)
    add("--keep-going", action="store_true", help="do not stop at the first failure")
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="INVARIANT",
        help="search on past this rule, to see what breaking it leads to",
    )
    add("--no-reduce", action="store_true", help="stop before every access, guarded or not")
    add("--O0", action="store_true", help="compile so that no repeated access is merged")
    return parser


def _choose(arguments: argparse.Namespace, listed: list[Scenario]) -> list[Scenario]:
    if arguments.scenario:
        for name in set(arguments.scenario) - {each.name for each in listed}:
            raise BadInput(f"there is no scenario '{name}'", SEE_LIST)
        return [each for each in listed if each.name in arguments.scenario]
    if arguments.list:
        return listed
    last_tier = "deep" if arguments.deep else "tour" if arguments.tour else "quick"
    chosen = [each for each in listed if TIERS.index(each.tier) <= TIERS.index(last_tier)]
    if arguments.memory == "weak":
        chosen = [each for each in chosen if each.memory == "weak"]
    found = {each.subsystem for each in chosen}
    for name in arguments.subsystems or ([] if found else ["any subsystem"]):
        if name not in found:
            raise BadInput(f"no scenario of {name} fits these options", SEE_LIST)
    return chosen


def _search(arguments: argparse.Namespace, scenario: Scenario) -> Search:
    least_cpus, least_tasks = (RANDOM_CPUS, RANDOM_TASKS) if arguments.random else (0, 0)
    unlimited = arguments.time_limit or scenario.tier == "deep"
    return Search(
        scenario,
        arguments.cpus or max(scenario.cpus, least_cpus),
        arguments.tasks or max(scenario.tasks, least_tasks),
        arguments.memory or scenario.memory,
        reduce=not arguments.no_reduce,
        ignored=tuple(arguments.ignore),
        strict=arguments.strict,
        seconds=0 if unlimited else QUICK_SCENARIO_SECONDS,
    )


def _plan(arguments: argparse.Namespace, chosen: list[Scenario]) -> list[Search]:
    """Shards divide the scenarios of an exhaustive search, and the seeds of a random one."""
    searches = [_search(arguments, scenario) for scenario in chosen]
    if not arguments.random:
        own = command.share(searches, arguments.shard, "scenarios")
        # Or one subsystem's deep searches use up the time before the next one's quick tier.
        return sorted(own, key=lambda search: search.scenario.tier == "deep")

    searches *= math.ceil(arguments.jobs / len(searches))
    seconds = arguments.random / math.ceil(len(searches) / arguments.jobs)
    part = arguments.shard or slice(0, None, 1)
    seed = 1 if arguments.seed is None else arguments.seed
    first_seed = (seed * part.step + part.start) * len(searches) % 2**63
    return [
        replace(search, mode="random", budgeted=False, seconds=seconds, seed=first_seed + index)
        for index, search in enumerate(searches)
    ]


def _print_result(result: Result) -> None:
    search = result.search
    size = f"{failure.size(search.cpus, search.tasks)}, {search.memory}"
    count, unit = ("transitions", "steps") if search.mode == "random" else ("states", "states")
    verdict = command.paint_verdict(f"{result.verdict:10}", result.verdict)
    work = f"{result.count(count):>11,} {unit:6} {result.seconds:5.1f} s"
    print(f"{verdict} {search.scenario.name:26} {size:22} {work}")
    notes = [search.bounds()]
    if result.raw.get("history_capped"):
        notes[0] += "; history capped at 3 stores a location"
    if result.detail and not result.has_story:
        notes.append(result.detail)
    print("".join(f"           {note}\n" for note in notes), end="", flush=True)


def _verdict(results: Sequence[Result], unchecked: Sequence[Unchecked], *, has_known: bool) -> str:
    searched = runner.overall_verdict(results)
    if searched != PASS:
        return searched
    return INCOMPLETE if unchecked else KNOWN if has_known else PASS


def _notes(chosen: Sequence[Scenario], results: Sequence[Result]) -> list[str]:
    notes = [note for each in chosen for note in each.program.notes]
    notes += [f"{each.name} is left out: {each.refusal}" for each in chosen if each.refusal]
    broken = {rule: text for each in results for rule, text in each.raw.get("notes", {}).items()}
    notes += [f"the policy rule {rule} is broken: {text}" for rule, text in broken.items()]
    return list(dict.fromkeys(notes))


def _served(arguments: argparse.Namespace, chosen: list[Scenario]) -> list[Scenario]:
    served = [each for each in chosen if not each.refusal]
    for each in chosen:
        if each.refusal and (arguments.scenario or not served):
            raise BadInput(f"{each.name} cannot run on this code: {each.refusal}", SEE_LIST)
    return served


def _print_summary(
    verdict: str,
    results: Sequence[Result],
    unchecked: Sequence[Unchecked],
    planned: int,
    seconds: float,
) -> None:
    states = sum(result.count("states") for result in results)
    models = {r.search.scenario.subsystem: r.search.scenario.model for r in results}
    for subsystem, model in models.items():
        print(textwrap.fill(f"{subsystem}: {model}.", LINE_WIDTH, subsequent_indent="  "))

    for each in unchecked:
        print(f"unchecked: {tables.printable(each.file)}:{each.line}: {each.reason}")

    short = (
        "everything was searched"
        if runner.overall_verdict(results) != PASS
        else "all changed code ran"
    )
    other = "other " if any(result.search.ignored for result in results) else ""
    meaning = {
        PASS: f"no {other}rule is broken within the bounds above (*: any number of times)",
        KNOWN: "no rule is broken within the bounds above, except by the known bugs",
        FAIL: "a rule is broken",
        INCOMPLETE: f"no {other}rule was found broken, but not {short}",
    }
    print(f"{command.paint_verdict(verdict, verdict)}: {meaning[verdict]}")
    print(f"{len(results)} of {planned} searches, {states:,} states, {seconds:.1f} s", end="")
    if verdict == PASS and states:
        risk = sum(result.count("states") ** 2 for result in results) / 2 ** (FINGERPRINT_BITS + 1)
        print(f"; chance that a hash collision hid a state: below {risk:.0e}", end="")
    print()


def _named_subsystems(arguments: argparse.Namespace) -> list[str]:
    named: list[str] = arguments.subsystems
    owners = [name.partition("/")[0] for name in arguments.scenario or []]
    if named and owners and set(named) != set(owners):
        raise BadInput(
            f"--scenario chooses from {', '.join(sorted(set(owners)))}, "
            f"but the check is of {', '.join(named)}",
            "Leave out the subsystems, or --scenario.",
        )
    return named or owners


def _run_searches(
    arguments: argparse.Namespace, searches: list[Search], *, quietly: bool = False
) -> list[Result]:
    megabytes = runner.memory_share(arguments.memory_limit, arguments.jobs, arguments.shard)
    return runner.Runner(arguments.jobs, arguments.time_limit, megabytes).run(
        searches,
        stop_at=lambda result: result.has_story and not arguments.keep_going,
        report=lambda result: None if arguments.json or quietly else _print_result(result),
    )


def _check(arguments: argparse.Namespace, files: failure.Files) -> int:
    started = time.monotonic()
    patch = Patch.read(arguments.patch) if arguments.patch else None
    linux = linux_tree.from_options(arguments, patch)
    compiler = builder.Compiler(arguments.cc, "-O0" if arguments.O0 else "-O1")
    with sources.Tree().patched(None if linux else patch) as tree:
        named = _named_subsystems(arguments)
        if linux:
            change: Change = LinuxChange(tree, linux, compiler)
            named = named or linux_build.subsystems(tree)
        else:
            change = Change(tree, compiler, own_edits(tree))
        built = change.build(tree.select_subsystems(named))
        chosen = _choose(arguments, [s for program in built for s in explorer.scenarios(program)])
        if arguments.ignore:
            tree.require_rules(arguments.ignore, {name for each in built for name in each.files})
        if arguments.list:
            keys = ("name", "about", "tier", "cpus", "tasks", "memory", "serial", "budgets")
            entries = [{key: getattr(each, key) for key in keys} for each in chosen]
            command.print_list(arguments, "scenarios", entries, ("name", "tier", "about"))
            return 0
        searches = _plan(arguments, _served(arguments, chosen))
        results = _run_searches(arguments, searches)
        bugs, further = known.confirm(
            results if runner.overall_verdict(results) != FAIL else [],
            lambda search: _run_searches(arguments, [search], quietly=True)[0],
            change.on_base,
        )
        results += [*further, *(bugs.values() if arguments.strict else [])]
        unchecked = change.unchecked(searches, results)
        results = [change.without_probes(each) if each.has_story else each for each in results]

    runs = [result.as_json() for result in results]
    for result, run in zip(results, runs, strict=True):
        if not result.has_story:
            continue
        found = Counterexample.of(result, patch, linux)
        saved_as = files.write(found, always_save=True)
        run.update(counterexample=saved_as, story=[asdict(row) for row in found.story])
        if not arguments.json:
            print()
            failure.show(found, verbose=arguments.verbose, saved_as=saved_as)

    verdict, notes = _verdict(results, unchecked, has_known=bool(bugs)), _notes(chosen, results)
    if arguments.json:
        listed = [{"name": bug.name, "invariant": shown.invariant} for bug, shown in bugs.items()]
        missed = [asdict(each) for each in unchecked]
        documents.print_json(
            {"verdict": verdict, "runs": runs, "unchecked": missed, "known": listed, "notes": notes}
        )
    else:
        print()
        for note in notes:
            print(f"note: {tables.printable(note)}")
        for bug, shown in bugs.items():
            print(f"known: {bug.name} ({shown.invariant}): {bug.summary}")
        if bugs and linux:
            words = shlex.join(replace(linux.choice, against=None).words())
            print(f"for a story: schedlab reproduce {next(iter(bugs)).name} {words}")
        _print_summary(verdict, results, unchecked, len(searches), time.monotonic() - started)
    return EXIT_CODES[verdict]


@own_scratch()
def main(argv: Sequence[str]) -> int:
    arguments = _parser().parse_args(argv)
    if arguments.replay:
        command.refuse_beside(arguments, "--replay", SEARCH_OPTIONS)
    if arguments.list:
        command.refuse_beside(arguments, "--list", ("save", "perfetto"))
    if arguments.seed is not None and not arguments.random:
        raise BadInput("--seed needs --random")
    with failure.files(arguments, [arguments.patch, arguments.replay]) as files:
        return (replay.run if arguments.replay else _check)(arguments, files)
