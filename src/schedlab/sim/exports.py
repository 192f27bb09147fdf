# SPDX-License-Identifier: GPL-2.0-only
"""--html, --perfetto and --csv, and the scratch files that the first two need."""

import argparse
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from schedlab import outputs, ui
from schedlab.documents import Json
from schedlab.errors import BadInput

from . import csv_file, html_file, timeline
from .simulation import Simulation


@contextmanager
def _scratch_folder(verb: str) -> Iterator[str]:
    folder = os.environ.get("TMPDIR") or "/tmp"
    try:
        yield folder
    except OSError as error:
        raise BadInput(
            f"cannot {verb} a scratch file in {folder}: {error.strerror}",
            "Set TMPDIR to a directory with more room.",
        ) from None


def _check_log(simulation: Simulation, log: str) -> None:
    if number := simulation.scratch_errors.get(log):
        raise OSError(number, os.strerror(number))


class Exports:
    """None is put in place unless each of them could be written."""

    def __init__(self, given: argparse.Namespace) -> None:
        named = {"--html": given.html, "--perfetto": given.perfetto, "--csv": given.csv}
        self._outputs = outputs.prepare(named, [*given.operands, given.patch])
        on_stdout = [option for option, each in self._outputs.items() if each.is_stdout]
        if on_stdout and given.json:
            raise BadInput(
                f"{on_stdout[0]} and --json both write standard output",
                "Give it a file of its own.",
            )
        self.takes_stdout = bool(on_stdout)
        self.logs: dict[str, IO[bytes]] = {}
        if "--html" in self._outputs:
            with _scratch_folder("make") as folder:
                self.logs["op_log"] = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        if spans := self._outputs.get("--perfetto"):
            with spans.reporting():
                self.logs["span_log"] = spans.scratch_file()

    def write(self, simulation: Simulation, runs: Sequence[Json], about: Json) -> None:
        """The page's savings become part of the result."""
        result = runs[0]
        if page := self._outputs.get("--html"):
            with _scratch_folder("write"):
                _check_log(simulation, "op_log")
            if not result["violation"]:
                result["mechanisms"] = simulation.without_each_mechanism(result)
            page.write(html_file.render(result, simulation.sketch, about["mechanisms"]))
        if spans := self._outputs.get("--perfetto"):
            ui.progress("writing the timeline")
            with spans.reporting():
                _check_log(simulation, "span_log")
                most_cpus = about["limits"]["trace_cpus"]
                timeline.write(spans.draft, self.logs["span_log"], result, most_cpus)
                spans.draft.flush()
        if table := self._outputs.get("--csv"):
            table.write(csv_file.render(runs))

    def commit(self) -> None:
        for log in self.logs.values():
            log.close()
        for output in self._outputs.values():
            output.commit()
