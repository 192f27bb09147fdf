# SPDX-License-Identifier: GPL-2.0-only
"""Showing a failure, and saving it."""

import shlex
from pathlib import Path

from schedlab import ui

from . import command, counterexample, story
from .counterexample import Counterexample
from .explorer import FAIL, Result


def size(cpus: int, tasks: int) -> str:
    return f"{cpus} CPU{'s' * (cpus != 1)}, {tasks} task{'s' * (tasks != 1)}"


def capture(result: Result, patch: str | None) -> Counterexample:
    return Counterexample.of(result, story.tell(result), patch)


def show(found: Counterexample, *, verbose: bool) -> None:
    memory = "weak memory" if found.memory == "weak" else "sequential consistency"
    print(f"{command.paint_verdict('FAIL', FAIL)}  {found.invariant}: {found.detail}")
    print(f"      in {found.scenario}, with {size(found.cpus, found.tasks)} and {memory}\n")
    print(story.render(found.story, found.cpus, verbose=verbose) + "\n")


def save(found: Counterexample, path: Path | None) -> Path | None:
    """A directory that cannot be written must not hide the verdict."""
    path = path or counterexample.unused_name(found.scenario)
    try:
        found.save(path)
    except OSError as error:
        ui.say(f"schedlab: cannot save the counterexample as {path}: {error.strerror}")
        return None
    return path


def replay_hint(path: Path) -> str:
    return f"replay: schedlab check --replay {shlex.quote(str(path))}"
