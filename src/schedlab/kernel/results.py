# SPDX-License-Identifier: GPL-2.0-only
"""Test results: compared with the stock kernel's, and rendered as KTAP or JSON."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from schedlab import programs

from .outcome import Outcome, Status

_RESULT_LINE = re.compile(r"^(ok|not ok) \d+ ?(.*)$", re.M)
_TAP_LINE = re.compile(r"^(?:(?:not )?ok \d|K?TAP version|1\.\.[1-9]).*\n", re.M)
_PATHS_LINE = re.compile(r"^# ran: .*", re.M)  # a program says which paths it took
_SKIP_REASON = re.compile(r"# SKIP (.+)")
_ACCEPTED = (Status.PASS, Status.SKIP, Status.FAIL_ON_STOCK_TOO)


@dataclass(frozen=True)
class Result:
    name: str
    status: Status
    exit_code: int | None = None
    output: str = ""
    console: str = ""
    on_stock: Status | None = None
    reason: str = ""  # for a skip

    @classmethod
    def of(cls, name: str, outcome: Outcome) -> "Result":
        stage = outcome.stage
        output = (stage.stdout + stage.stderr).decode(errors="replace")
        result = cls(name, outcome.status, stage.exit_code, output, outcome.console)
        # A selftest's exit code does not always reflect its cases.
        statuses = {status for _, status in result.cases}
        if result.status is Status.PASS and Status.FAIL in statuses:
            return replace(result, status=Status.FAIL)
        if result.status is Status.SKIP or (
            result.status is Status.PASS and statuses == {Status.SKIP}
        ):
            reasons = _SKIP_REASON.findall(output)
            return replace(result, status=Status.SKIP, reason=reasons[0] if reasons else "")
        return result

    @property
    def cases(self) -> list[tuple[str, Status]]:
        """The results that the program itself printed in TAP."""
        cases = []
        for word, name in _RESULT_LINE.findall(self.output):
            passed = Status.SKIP if "# SKIP" in name else Status.PASS
            cases.append((name, passed if word == "ok" else Status.FAIL))
        return cases

    def required(self) -> "Result":
        """This project's tests skip as a whole only if what they test is not at work."""
        return replace(self, status=Status.FAIL) if self.status is Status.SKIP else self

    def against(self, stock: "Result") -> "Result":
        """Excuse a failure only if the stock kernel fails in the same way, in every case."""
        failed = {case for case in self.cases if case[1] is Status.FAIL}
        same = (
            self.status is stock.status is Status.FAIL
            and self.exit_code == stock.exit_code
            and len(self.cases) >= len(stock.cases)
            and failed <= set(stock.cases)
        )
        status = Status.FAIL_ON_STOCK_TOO if same else self.status
        return replace(self, status=status, on_stock=stock.status)


def passed(results: Sequence[Result]) -> bool:
    return all(result.status in _ACCEPTED for result in results)


def summary(results: Sequence[Result]) -> str:
    counts = Counter(result.status for result in results)
    text = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    skipped = sum(status is Status.SKIP for result in results for _, status in result.cases)
    return text + (f"; {skipped} cases inside them skipped" if skipped else "")


def ktap(results: Sequence[Result]) -> str:
    lines = ["KTAP version 1", f"1..{len(results)}"]
    for number, result in enumerate(results, 1):
        if result.cases:
            lines += ["  KTAP version 1", f"  1..{len(result.cases)}"]
        for index, (name, status) in enumerate(result.cases, 1):
            lines.append(f"  {'not ok' if status is Status.FAIL else 'ok'} {index} {name}")
        if result.status is Status.PASS:
            lines += _PATHS_LINE.findall(result.output)
        else:
            notes = programs.tail(_TAP_LINE.sub("", result.output))
            evidence = f"{notes}\n{result.console}"
            lines += [f"# {line.removeprefix('# ')}" for line in evidence.splitlines() if line]
        word = "ok" if result.status in (Status.PASS, Status.SKIP) else "not ok"
        lines.append(f"{word} {number} {result.name}{_directive(result)}")
    return "\n".join([*lines, f"# {summary(results)}"])


def _directive(result: Result) -> str:
    stock = f"; on its baseline: {result.on_stock}" if result.on_stock else ""
    return {
        Status.PASS: "",
        Status.SKIP: f" # SKIP {result.reason}".rstrip(),
        Status.FAIL: f" # exit code {result.exit_code}{stock}",
        Status.FAIL_ON_STOCK_TOO: " # XFAIL fails on the stock kernel or the base too",
        Status.WARNING: " # kernel warning",
        Status.PANIC: " # kernel panic",
        Status.HANG: " # TIMEOUT hang",
        Status.NOT_RUN: " # ERROR not run, since the guest had stopped",
    }[result.status]


def as_json(result: Result) -> dict[str, object]:
    cases = [{"name": name, "status": status} for name, status in result.cases]
    return vars(result) | {"cases": cases}
