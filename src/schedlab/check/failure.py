# SPDX-License-Identifier: GPL-2.0-only
"""Showing a failure, and writing the files that --save, --perfetto and --result ask for."""

import argparse
import itertools
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from schedlab import cache, outputs, ui
from schedlab.errors import BadInput

from . import command, perfetto, story
from .counterexample import Counterexample
from .explorer import FAIL


def size(cpus: int, tasks: int) -> str:
    return f"{cpus} CPU{'s' * (cpus != 1)}, {tasks} task{'s' * (tasks != 1)}"


def as_text(found: Counterexample, *, verbose: bool, saved_as: str | None = None) -> str:
    memory = "weak memory" if found.memory == "weak" else "sequential consistency"
    lines = [
        f"{command.paint_verdict('FAIL', FAIL)}  {found.invariant}: {found.detail}",
        f"      in {found.scenario}, with {size(found.cpus, found.tasks)} and {memory}\n",
        story.render(found.story, found.cpus, verbose=verbose) + "\n",
    ]
    if saved_as:
        words = ["schedlab", "check", "--replay", saved_as]
        words += found.linux.words() if found.linux else []
        words += ["--cc", found.compiler] if found.compiler != "gcc" else []
        lines.append(f"replay: {shlex.join(words)}")
    return "\n".join(lines)


def show(found: Counterexample, *, verbose: bool, saved_as: str | None = None) -> None:
    print(as_text(found, verbose=verbose, saved_as=saved_as))


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--save", metavar="FILE", help="where the counterexample goes, for --replay")
    add("--perfetto", metavar="FILE", help="write it as a timeline for ui.perfetto.dev")
    add("--verbose", action="store_true", help="show every access in a story")


class Files:
    """Each option takes the first counterexample. A file that fails must not hide the verdict."""

    def __init__(self, arguments: argparse.Namespace, inputs: list[Path | None]) -> None:
        named = {"--save": arguments.save, "--perfetto": arguments.perfetto}
        named["--result"] = getattr(arguments, "result", None)
        self.waiting = outputs.prepare(named, inputs)
        self.piped = [option for option, output in self.waiting.items() if output.is_stdout]
        self._result = self.waiting.pop("--result", None)
        self._taken = {os.path.realpath(name) for name in named.values() if name}
        self._verbose, self._stdout = arguments.verbose, sys.stdout
        self._tree: Path | None = arguments.tree

    def _folder(self) -> Path:
        """The working directory, unless that is in the user's tree, which is only read."""
        if self._tree is None or not Path.cwd().is_relative_to(self._tree.resolve()):
            return Path()
        folder = cache.home() / "counterexamples"
        with cache.writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _unused_name(self, scenario: str) -> str:
        """An earlier counterexample is never overwritten."""
        numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        stem = self._folder() / scenario.replace("/", "-")
        names = (f"{stem}{each}.counterexample.json" for each in numbers)
        free = (name for name in names if not os.path.lexists(name))
        return next(name for name in free if os.path.realpath(name) not in self._taken)

    def _write(self, option: str, text: str, default: str = "") -> str | None:
        """The name of the file, if one was written."""
        try:
            output = self.waiting.pop(option, None) or outputs.Output(option, default)
            output.write(text)
            with redirect_stdout(self._stdout):
                output.commit()
        except BadInput as error:
            ui.warn(error.problem)
            return None
        return None if output.is_stdout else str(output.name)

    def write_result(self, text: str) -> None:
        if self._result:
            self._result.write(text)
            with redirect_stdout(self._stdout):
                self._result.commit()

    def write(self, found: Counterexample, *, always_save: bool = False) -> str | None:
        """Where the counterexample was saved."""
        if "--perfetto" in self.waiting:
            self._write("--perfetto", perfetto.timeline(found, self._verbose))
        if always_save or "--save" in self.waiting:
            return self._write("--save", found.as_text(), self._unused_name(found.scenario))
        return None


@contextmanager
def files(arguments: argparse.Namespace, inputs: list[Path | None]) -> Iterator[Files]:
    """Bad names are refused before any search. If a file goes to stdout, the text gives way."""
    asked = Files(arguments, inputs)
    piped = asked.piped
    if piped and arguments.json:
        raise BadInput(
            f"{piped[0]} and --json both write standard output", "Give it a file of its own."
        )
    with redirect_stdout(sys.stderr if piped else sys.stdout):
        yield asked
    for output in asked.waiting.values():
        ui.say(f"There is no counterexample, so {output.name} was not written.")
