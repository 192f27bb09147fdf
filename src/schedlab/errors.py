# SPDX-License-Identifier: GPL-2.0-only
"""The ways a command ends early, each with its exit code."""


class CommandError(Exception):
    """A problem, and the next step where there is one."""

    exit_code = 1

    def __init__(self, problem: str, hint: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.hint = hint


class BadInput(CommandError):
    """Bad usage, bad input or a missing program."""

    exit_code = 2


class Interrupted(KeyboardInterrupt):
    """SIGTERM or SIGHUP. Whatever cleans up after Ctrl-C does so after these too."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


def describe(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}"
