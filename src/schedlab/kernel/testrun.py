# SPDX-License-Identifier: GPL-2.0-only
"""Running tests in a guest, and the failed ones again on the stock kernel or the base."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import ui
from schedlab.errors import BadInput

from . import outcome, qemu
from .flavours import Flavour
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
    flavour: Flavour
    jobs: int
    machine: qemu.Machine

    def run(self, tests: Sequence[Test]) -> tuple[list[Result], Path]:
        """Return the results, the boot's first, and the directory of the logs."""
        results, logs = self._run_once(tests)
        failed = {result.name for result in results if result.status is Status.FAIL}
        baseline = self.workspace.baseline
        again = [test for test in tests if test.name in failed and test.from_stock]
        again = [test for test in again if not test.obstacle(baseline.linux)]
        if not again or baseline == self.workspace:
            return results, logs

        ui.step(f"Running the failed tests on the kernel '{baseline.label}'")
        _, *on_stock = replace(self, workspace=baseline)._run_once(again)[0]
        stock = {each.name: each for each in on_stock}
        return [
            each.against(stock[each.name]) if each.name in stock else each for each in results
        ], logs

    def _run_once(self, tests: Sequence[Test]) -> tuple[list[Result], Path]:
        obstacles = {test.name: test.obstacle(self.workspace.linux) for test in tests}
        possible = [test for test in tests if not obstacles[test.name]]
        if not possible:
            reasons = "\n".join(f"{name}: {reason}" for name, reason in obstacles.items())
            raise BadInput("none of these tests can run on this kernel", reasons)
        show_progress = qemu.show_progress([test.name for test in possible])
        with self.workspace.build(self.toolchain, self.flavour, self.jobs) as build:
            build.compile()
            ui.step("Building the tests")
            directory, maker = guest_directory(build), JobMaker(build)
            jobs = [maker.job(test.command, test.timeout) for test in possible]
            events = [event for test in possible for event in test.trace_events]
            transcript = self.workspace.boot(build, self.machine, jobs, show_progress, events)

        outcomes = iter(outcome.judge(transcript))
        results = [Result.of("boot", next(outcomes))]
        for test in tests:
            if reason := obstacles[test.name]:
                results.append(Result(test.name, Status.SKIP, reason=reason))
            else:
                result = Result.of(test.name, next(outcomes))
                results.append(result if test.may_skip else result.required())
        return results, directory
