# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab check`: choose the searches, run them, and give a verdict."""

import argparse
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from schedlab import options, ui
from schedlab.errors import BadInput, CommandError
from schedlab.files import own_scratch
from schedlab.linux import tree as linux_tree
from schedlab.patches import Patch

from . import builder, command, explorer, failure, replay, report, runner, sources
from .change import Change
from .counterexample import Counterexample
from .explorer import EXIT_CODES, FAIL, INCOMPLETE, TIERS, Result, Scenario, Search
from .linux import known, races
from .linux.change import change_in

# A quick scenario takes seconds. A change or a larger size can make it endless.
QUICK_SCENARIO_SECONDS = 180
RANDOM_CPUS, RANDOM_TASKS = 4, 6
BISECT_SKIP = 125
SEE_LIST = "See: schedlab check --list"
# A replayed file says what is run, and how. The limits are harmless: it ends at once.
SEARCH_OPTIONS = (
    *("subsystems", "scenario", "list", "deep", "tour", "cpus", "tasks", "memory", "random"),
    *("seed", "shard", "save", "keep_going", "ignore", "no_reduce", "O0"),
    *("strict", "ktap"),
)

EXAMPLES = """\
  schedlab check --tree ~/linux           your Linux tree, and its uncommitted edits
  schedlab check --linux 7.3 --patch posted.mbox
  schedlab check                          our own sources: the quick tier of all three
  schedlab check cid --patch my.diff      check a change, leaving the checkout alone
  schedlab check tlb --cpus 6 --random 60
  parallel schedlab check --deep --jobs 1 --shard {}/4 ::: 1 2 3 4

Exit codes: 0 pass or known, 1 a violation, 2 bad usage or input, 3 incomplete: a search was
cut short, or some of the change (--patch, --against or uncommitted edits) did not run."""


def _parser() -> argparse.ArgumentParser:
    parser = command.new_parser(
        "check", "Explore every interleaving of the code in a Linux tree, or in src/.", EXAMPLES
    )
    add = parser.add_argument
    add(
        "subsystems",
        nargs="*",
        metavar="cid|timer|tlb",
        help="default: all, or those that the change to a Linux tree touches",
    )
    add(
        "--scenario",
        action="append",
        metavar="NAME",
        help="only this one or group; may be repeated",
    )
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
    add(
        "--bisect",
        action="store_true",
        help="exit with 125 in place of 2 and 3, for git bisect run",
    )
    add("--ktap", action="store_true", help="print the results as KTAP")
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
        for name in arguments.scenario:
            if not any(each.is_named(name) for each in listed):
                raise BadInput(f"there is no scenario '{name}'", SEE_LIST)
        return [each for each in listed if any(map(each.is_named, arguments.scenario))]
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


def _notes(chosen: Sequence[Scenario], results: Sequence[Result]) -> list[str]:
    notes = [note for each in chosen for note in each.program.notes]
    for refusal in filter(None, (each.refusal for each in chosen)):
        names = list(dict.fromkeys(each.group for each in chosen if each.refusal == refusal))
        notes.append(f"{', '.join(names)} {'are' if names[1:] else 'is'} left out: {refusal}")
    refused = {op: why for each in chosen for op, why in each.refused_ops.items()}
    notes += [f"the operation '{op}' is left out: {why}" for op, why in refused.items()]
    broken = {rule: text for each in results for rule, text in each.raw.get("notes", {}).items()}
    notes += [f"the policy rule {rule} is broken: {text}" for rule, text in broken.items()]
    return list(dict.fromkeys(notes))


def _served(arguments: argparse.Namespace, chosen: list[Scenario]) -> list[Scenario]:
    served = [each for each in chosen if not each.refusal]
    for each in chosen:
        if each.refusal and (each.name in (arguments.scenario or ()) or not served):
            raise BadInput(f"{each.name} cannot run on this code: {each.refusal}", SEE_LIST)
    return served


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
    is_silent = quietly or arguments.json or arguments.ktap
    return runner.Runner(arguments.jobs, arguments.time_limit, megabytes).run(
        searches,
        stop_at=lambda result: result.has_story and not arguments.keep_going,
        report=lambda result: None if is_silent else report.print_result(result),
    )


def _scenarios(arguments: argparse.Namespace, tree: sources.Tree, change: Change) -> list[Scenario]:
    named = _named_subsystems(arguments)
    subsystems = tree.select_subsystems(named)
    built = change.build(subsystems) if named or arguments.list else change.build_what_it_touches()
    if not built:
        return []
    if arguments.ignore:
        tree.require_rules(arguments.ignore, {name for each in built for name in each.files})
    return _choose(arguments, [each for program in built for each in explorer.scenarios(program)])


def _with_sizes(group: str, sizes: Sequence[str]) -> str:
    """As a shell would expand it."""
    if group.count("/") == 1:
        return group
    return f"{group}/{{{','.join(sizes)}}}" if sizes[1:] else f"{group}/{sizes[0]}"


def _print_scenarios(arguments: argparse.Namespace, chosen: list[Scenario]) -> None:
    keys = ("name", "about", "tier", "cpus", "tasks", "memory", "serial", "budgets", "refusal")
    if arguments.json:
        entries = [
            {key: getattr(each, key) for key in keys} | {"bounds": Search.of(each).bounds()}
            for each in chosen
        ]
    else:
        groups: dict[tuple[str, str, str], list[str]] = {}
        for each in chosen:
            about = f"left out: {each.refusal}" if each.refusal else each.about
            sizes = groups.setdefault((each.group, each.tier, about), [])
            sizes.append(each.name.rpartition("/")[2])
        entries = [
            {"name": _with_sizes(group, sizes), "tier": tier, "about": about}
            for (group, tier, about), sizes in groups.items()
        ]
    command.print_list(arguments, "scenarios", entries, ("name", "tier", "about"))


def _check(arguments: argparse.Namespace, files: failure.Files) -> int:
    started = time.monotonic()
    patch = Patch.read(arguments.patch) if arguments.patch else None
    linux = linux_tree.from_options(arguments, patch)
    compiler = builder.Compiler(arguments.cc, "-O0" if arguments.O0 else "-O1")

    def run_quietly(search: Search) -> Result:
        return _run_searches(arguments, [search], quietly=True)[0]

    with sources.Tree().patched(None if linux else patch) as tree:
        change = change_in(tree, linux, compiler)
        chosen = _scenarios(arguments, tree, change)
        if arguments.list:
            _print_scenarios(arguments, chosen)
            return 0
        searches = _plan(arguments, _served(arguments, chosen)) if chosen else []
        results = _run_searches(arguments, searches)
        unstarted = len(searches) - len(results)
        unbroken = results if runner.overall_verdict(results) != FAIL else []
        bugs, further = known.confirm(unbroken, run_quietly, change.on_base)
        new_races = races.notes(unbroken, run_quietly, change.on_base) if change.has_code else []
        results = [*results, *further, *(bugs.values() if arguments.strict else [])]
        unchecked = change.unchecked(searches, results)
        notes = [*change.notes, *_notes(chosen, results), *new_races]

        runs = []
        for result in results:
            if not result.has_story:
                runs.append(report.Run(result))
                continue
            plain = change.without_probes(result)
            found = Counterexample.of(change.with_changed_lines(plain), patch, linux)
            runs.append(report.Run(plain, found, files.write(found, always_save=True)))

    choice, seconds = linux.choice if linux else None, time.monotonic() - started
    outcome = report.Report(runs, unstarted, unchecked, bugs, notes, choice, seconds)
    if arguments.json:
        report.print_json(outcome)
    else:
        show = report.print_ktap if arguments.ktap else report.print_text
        show(outcome, verbose=arguments.verbose)
    return EXIT_CODES[outcome.verdict]


def _run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_args(argv)
    if arguments.replay:
        command.refuse_beside(arguments, "--replay", SEARCH_OPTIONS)
    if arguments.list:
        command.refuse_beside(arguments, "--list", ("save", "perfetto", "ktap", "bisect"))
    if arguments.ktap:
        command.refuse_beside(arguments, "--ktap", ("json",))
    if arguments.seed is not None and not arguments.random:
        raise BadInput("--seed needs --random")
    with failure.files(arguments, [arguments.patch, arguments.replay]) as files:
        return (replay.run if arguments.replay else _check)(arguments, files)


def _run_for_bisect(argv: Sequence[str]) -> int:
    """Only a broken rule may mark a commit as bad."""
    try:
        status = _run(argv)
    except SystemExit as usage:
        return BISECT_SKIP if usage.code else 0
    except OSError as error:
        ui.error("schedlab check", str(error))
        return BISECT_SKIP
    except CommandError as error:
        error.exit_code = BISECT_SKIP
        raise
    return BISECT_SKIP if status == EXIT_CODES[INCOMPLETE] else status


@own_scratch()
def main(argv: Sequence[str]) -> int:
    return _run_for_bisect(argv) if "--bisect" in argv else _run(argv)
