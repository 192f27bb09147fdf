# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab check --replay`: run a saved counterexample again."""

import argparse
import shlex
from dataclasses import asdict, replace
from pathlib import Path

from schedlab import documents, ui
from schedlab.errors import BadInput
from schedlab.linux import tree as linux_tree
from schedlab.linux.tree import Linux
from schedlab.patches import Patch

from . import builder, command, counterexample, explorer, failure, sources
from .change import Change
from .counterexample import Counterexample
from .explorer import EXIT_CODES, FAIL, INCOMPLETE, Result, Search
from .linux.change import change_in

# For the search of a fair loop, if the one that was saved is not.
LOOP_SECONDS = 60


def _linux(
    saved: Counterexample, arguments: argparse.Namespace, patch: Patch | None
) -> Linux | None:
    """A tree's Makefiles are run, so the file may name a release, but never a folder."""
    if saved.linux is None or arguments.tree or arguments.linux:
        return linux_tree.from_options(arguments, patch)
    if saved.linux.linux is None:
        raise BadInput(f"it is of a Linux tree, so give {shlex.join(saved.linux.words())}")
    series = arguments.series or saved.linux.series
    return linux_tree.select(version=saved.linux.linux, series=series, patch=patch)


def _run(
    saved: Counterexample, path: Path, patch: Patch | None, linux: Linux | None, cc: str
) -> Result:
    # The file never chooses which program runs.
    compiler = builder.Compiler(cc, saved.optimisation)
    if compiler.version != saved.compiler_version:
        ui.say(f"{path} was made with --cc {saved.compiler}: {saved.compiler_version}")

    is_stored = bool(patch and patch.text == saved.patch)
    with sources.Tree().patched(None if linux else patch, stored=is_stored) as tree:
        if saved.scenario.partition("/")[0] not in tree.subsystems():
            raise BadInput(f"there is no scenario {saved.scenario} any more")
        return _run_steps(saved, path, change_in(tree, linux, compiler))


def _run_steps(saved: Counterexample, path: Path, change: Change) -> Result:
    listed = explorer.scenarios(change.as_it_is(saved.scenario.partition("/")[0]))
    scenario = next((each for each in listed if each.name == saved.scenario), None)
    if scenario is None:
        raise BadInput(f"there is no scenario {saved.scenario} any more")
    if scenario.program.source_digest != saved.source_digest:
        ui.say(f"The sources have changed since {path} was saved.")

    search = Search(scenario, saved.cpus, saved.tasks, saved.memory, "replay")
    search = replace(search, budgeted=saved.budgeted, ignored=saved.ignored)
    search = replace(search, strict=saved.strict, exposed=saved.exposed, seconds=LOOP_SECONDS)
    result = explorer.run(search, saved.steps, saved.loop_start)
    return change.with_changed_lines(result) if result.has_story else result


def _why_not(saved: Counterexample, result: Result) -> str:
    if result.raw.get("outcome") == "finished":
        return f"all {len(saved.steps)} steps ran, and no longer break {saved.invariant}"
    number = max(1, result.count("failed_at"))
    if number > len(saved.steps):
        return result.detail
    step = saved.steps[number - 1]
    return f"step {number} ({step['action']} on CPU{step['cpu']}) does not fit: {result.detail}"


def run(arguments: argparse.Namespace, files: failure.Files) -> int:
    path: Path = arguments.replay
    saved = counterexample.load(path)
    patch = Patch.read(arguments.patch) if arguments.patch else None
    if patch is None and saved.patch is not None:
        patch = Patch(f"the patch in {path}", saved.patch)

    if saved.linux is None:
        command.refuse_beside(
            arguments, "--replay of our own sources", ("tree", "linux", "series", "against")
        )

    shown, runs = saved, []
    try:
        linux = _linux(saved, arguments, patch)
        result = _run(saved, path, patch, linux, arguments.cc)
    except BadInput as error:
        if arguments.patch:
            raise
        verdict, note = INCOMPLETE, error.problem
    else:
        # One schedule that no longer fails says nothing about the others.
        verdict = FAIL if result.has_story else INCOMPLETE
        note = "" if result.has_story else _why_not(saved, result)
        steps = result.count("failed_at")
        runs = [{**result.as_json(), "verdict": verdict, "transitions": steps}]
        if result.has_story:
            shown = Counterexample.of(result, patch, linux)

    files.write(shown)
    if arguments.json:
        story = [asdict(row) for row in shown.story]
        documents.print_json({"verdict": verdict, "runs": runs, "note": note, "story": story})
        return EXIT_CODES[verdict]
    if note:
        print("As it was saved:\n")
    failure.show(shown, verbose=arguments.verbose)
    if note:
        print(f"{command.paint_verdict(verdict, verdict)}: {note}")
        # Without a run, the scenario itself may be gone.
        words = ["--scenario", saved.scenario] if runs else [saved.scenario.partition("/")[0]]
        words += saved.linux.words() if saved.linux else []
        print(f"To search the sources as they are: schedlab check {shlex.join(words)}")
    return EXIT_CODES[verdict]
