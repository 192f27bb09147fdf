# SPDX-License-Identifier: GPL-2.0-only
"""Running tests in a guest, and the failed ones again on the stock kernel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import ui

from . import outcome, qemu
from .jobs import JobMaker
from .kbuild import Toolchain
from .outcome import Status
from .results import Result
from .suite import Test
from .workspace import Workspace, guest_directory


@dataclass(frozen=True)
class TestRun:
    workspace: Workspace
    toolchain: Toolchain
    debug: bool
    jobs: int
    machine: qemu.Machine

    def run(self, tests: Sequence[Test]) -> tuple[list[Result], Path]:
        """Return the results, the boot's first, and the directory of the logs."""
        results, logs = self._run_once(tests)
        failed = {result.name for result in results if result.status is Status.FAIL}
        again = [test for test in tests if test.name in failed and test.from_stock]
        if not again or not self.workspace.series:
            return results, logs
        if not self.workspace.cache.tarball.is_file():
            ui.warn("there is no stock kernel to compare the failures with: give --source")
            return results, logs

        ui.step("Running the failed tests on the stock kernel")
        _, *on_stock = replace(self, workspace=self.workspace.stock)._run_once(again)[0]
        stock = {each.name: each for each in on_stock}
        return [
            each.against(stock[each.name]) if each.name in stock else each for each in results
        ], logs

    def _run_once(self, tests: Sequence[Test]) -> tuple[list[Result], Path]:
        names = ["boot", *(test.name for test in tests)]
        show_progress = qemu.show_progress(names[1:])
        with self.workspace.build(self.toolchain, self.debug, self.jobs) as build:
            build.compile()
            ui.step("Building the tests")
            directory, maker = guest_directory(build), JobMaker(build)
            jobs = [maker.job(test.command, test.timeout) for test in tests]
            events = [event for test in tests for event in test.trace_events]
            transcript = self.workspace.boot(build, self.machine, jobs, show_progress, events)
        results = list(map(Result.of, names, outcome.judge(transcript)))
        own = {test.name for test in tests if not test.from_stock}
        return [each.required() if each.name in own else each for each in results], directory
