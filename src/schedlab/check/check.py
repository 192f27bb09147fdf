# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab check`: choose the searches, run them, and give a verdict."""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from schedlab import documents, options, ui
from schedlab.documents import Json
from schedlab.errors import BadInput, CommandError
from schedlab.files import own_scratch
from schedlab.linux import tree as linux_tree
from schedlab.patches import Patch

from . import builder, command, explorer, failure, plan, replay, report, runner, shards, sources
from .change import Change
from .counterexample import Counterexample
from .explorer import EXIT_CODES, FAIL, INCOMPLETE, TIERS, Result, Scenario, Search
from .linux import known, races
from .linux.change import change_in
from .listing import Listing

BISECT_SKIP = 125
SEE_LIST = "See: schedlab check --list"
# A replayed or merged file says what is run, and how. The limits are harmless: it ends at once.
SEARCH_OPTIONS = (
    *("subsystems", "scenario", "list", "deep", "tour", "cpus", "tasks", "memory", "random"),
    *("seed", "shard", "result", "keep_going", "ignore", "no_reduce", "O0"),
    "strict",
)

EXAMPLES = """\
  schedlab check --tree ~/linux           your Linux tree, and its uncommitted edits
  schedlab check --linux 7.3 --patch posted.mbox
  schedlab check                          our own sources: the quick tier of all three
  schedlab check cid --patch my.diff      check a change, leaving the checkout alone
  schedlab check tlb --cpus 6 --random 60
  parallel schedlab check --deep --jobs 1 --shard {}/4 --result {}.json ::: 1 2 3 4
  schedlab check --merge 1.json 2.json 3.json 4.json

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
    text = "in place of each scenario's own number"
    add("--cpus", type=options.whole_number(1, explorer.MAX_CPUS), metavar="N", help=text)
    add("--tasks", type=options.whole_number(1, explorer.MAX_TASKS), metavar="N", help=text)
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
    add("--result", action=options.Once, metavar="FILE", help="write a shard's result, for --merge")
    add(
        "--merge",
        action="extend",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="give the verdict of these shards' results",
    )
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


def _run_plan(
    arguments: argparse.Namespace, planned: plan.Plan, change: Change, cores: runner.Runner
) -> list[Result]:
    """Deep searches come last, or one subsystem's use up the time before the next has begun."""
    quick, deep = planned.quick, planned.deep
    if change.has_probes and not arguments.random:
        quick, deep = plan.change_first(quick, cores), plan.change_first(deep, cores)
    lines = Listing((each.scenario.name for each in quick + deep), verbose=arguments.verbose)

    def show(result: Result) -> None:
        if not (arguments.json or arguments.ktap or _is_uneventful(result)):
            lines.add(result.as_json())

    results = cores.run(
        [*quick, *planned.phase, *deep],
        stop_at=lambda result: result.has_story and not arguments.keep_going,
        report=show,
    )
    lines.end()
    return results


def _is_uneventful(result: Result) -> bool:
    """The random phase can fail a verdict, and can do nothing else to it."""
    return result.search.is_phase and result.verdict != FAIL


def _scenarios(arguments: argparse.Namespace, tree: sources.Tree, change: Change) -> list[Scenario]:
    named = _named_subsystems(arguments)
    subsystems = tree.select_subsystems(named)
    built = change.build(subsystems) if named or arguments.list else change.build_what_it_touches()
    if not built:
        return []
    if arguments.ignore:
        tree.require_rules(arguments.ignore, {name for each in built for name in each.files})
    return [each for program in built for each in explorer.scenarios(program)]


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


def _print(arguments: argparse.Namespace, outcome: report.Report, document: Json) -> int:
    if arguments.json:
        documents.print_json(document)
    else:
        show = report.print_ktap if arguments.ktap else report.print_text
        show(outcome, verbose=arguments.verbose)
    return EXIT_CODES[outcome.verdict]


def _check(arguments: argparse.Namespace, files: failure.Files) -> int:
    started = time.monotonic()
    patch = Patch.read(arguments.patch) if arguments.patch else None
    linux = linux_tree.from_options(arguments, patch)
    compiler = builder.Compiler(arguments.cc, "-O0" if arguments.O0 else "-O1")
    megabytes = runner.memory_share(arguments.memory_limit, arguments.jobs, arguments.shard)
    cores = runner.Runner(arguments.jobs, arguments.time_limit, megabytes)

    def run_one(search: Search) -> Result:
        return cores.run([search])[0]

    def told(result: Result) -> report.Run:
        if not result.has_story:
            return report.Run(result.as_json())
        plain = change.without_probes(result)
        found = Counterexample.of(change.with_changed_lines(plain), patch, linux)
        return report.Run(plain.as_json(), found, files.write(found, always_save=True))

    with sources.Tree().patched(None if linux else patch) as tree:
        change = change_in(tree, linux, compiler)
        listed = _scenarios(arguments, tree, change)
        chosen = _choose(arguments, listed) if listed else []
        if arguments.list:
            _print_scenarios(arguments, chosen)
            return 0
        planned = plan.make(arguments, _served(arguments, chosen), listed)
        searches = planned.quick + planned.deep
        ended = _run_plan(arguments, planned, change, cores)
        results = [each for each in ended if not _is_uneventful(each)]
        unstarted = len(searches) - sum(not each.search.is_phase for each in ended)
        unbroken = results if runner.overall_verdict(results) != FAIL else []
        bugs, further = known.confirm(unbroken, run_one, change.on_base)
        new_races = races.notes(unbroken, run_one, change.on_base) if change.has_code else []
        results = [*results, *further, *(bugs.values() if arguments.strict else [])]

        outcome = report.Report(
            runs=list(map(told, results)),
            unstarted=unstarted,
            random_phase=[each.as_json() for each in filter(_is_uneventful, ended)],
            unchecked=change.unchecked(searches, results),
            known=[report.KnownBug(b.name, r.invariant or "", b.summary) for b, r in bugs.items()],
            notes=[*change.notes, *_notes(chosen, [*ended, *results]), *new_races],
            linux=linux.choice if linux else None,
            seconds=time.monotonic() - started,
        )
        document = report.as_json(outcome)
        if arguments.result or (arguments.shard and arguments.json):
            document["shard"] = shards.section(arguments, outcome, change, planned.whole, results)
    status = _print(arguments, outcome, document)
    files.write_result(documents.as_text(document))
    return status


def _merge(arguments: argparse.Namespace, files: failure.Files) -> int:
    outcome = shards.merged(arguments.merge)
    runs = [
        replace(run, saved_as=files.write(run.found, always_save=True)) if run.found else run
        for run in outcome.runs
    ]
    outcome = replace(outcome, runs=runs)
    if not (arguments.json or arguments.ktap):
        lines = Listing((each["scenario"] for each in outcome.results), verbose=arguments.verbose)
        for each in sorted(outcome.results, key=lambda each: each["scenario"]):
            lines.add(each)
    return _print(arguments, outcome, report.as_json(outcome))


def _run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_args(argv)
    if arguments.replay:
        command.refuse_beside(arguments, "--replay", (*SEARCH_OPTIONS, "save", "ktap", "merge"))
    if arguments.merge:
        chosen_code = ("patch", "tree", "linux", "series", "against")
        command.refuse_beside(arguments, "--merge", (*SEARCH_OPTIONS, *chosen_code))
    if arguments.list:
        command.refuse_beside(arguments, "--list", ("save", "perfetto", "ktap", "bisect", "result"))
    if arguments.ktap:
        command.refuse_beside(arguments, "--ktap", ("json",))
    if arguments.seed is not None and not arguments.random:
        raise BadInput("--seed needs --random")
    run = _merge if arguments.merge else replay.run if arguments.replay else _check
    inputs = [arguments.patch, arguments.replay, *(arguments.merge or [])]
    with failure.files(arguments, inputs) as files:
        return run(arguments, files)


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
