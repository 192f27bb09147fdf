# SPDX-License-Identifier: GPL-2.0-only
"""Runs the C engines of sim/engine, and reads their messages."""

import errno
import json
import os
import re
import signal
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from schedlab import layout, ui
from schedlab.documents import Json
from schedlab.errors import BadInput, CommandError

STDOUT, STDERR = 1, 2


def decode(line: bytes) -> Json:
    """A byte that is not UTF-8 becomes the four characters \\xNN."""
    text = line.decode(errors="surrogateescape")
    if not text.isascii():
        text = re.sub("[\udc80-\udcff]", lambda odd: rf"\\x{ord(odd[0]) & 0xFF:02x}", text)
    message: Json = json.loads(text)
    return message


def text_of(name: str) -> str:
    """The same for a name from the command line."""
    return os.fsencode(name).decode(errors="backslashreplace")


def spawn(name: str, arguments: Sequence[str | int], passed: Iterable[int], stdout: int) -> int:
    """The engine also gets all that the caller passed, since /dev/fd/63 may be the input."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If it is ignored, no status is left.
    program = layout.LIBEXEC / name
    actions = [(os.POSIX_SPAWN_DUP2, fd, fd) for fd in passed]
    return os.posix_spawn(
        program,
        [str(program), *map(str, arguments)],
        os.environ,
        file_actions=[*actions, (os.POSIX_SPAWN_DUP2, stdout, STDOUT)],
        setsigmask=(),
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
    )


def refusal(error: Json) -> BadInput:
    place = "".join(f"{error[key]}:" for key in ("file", "line") if error.get(key))
    return BadInput(f"{place} {error['cause']}" if place else error["cause"], error["hint"] or "")


def sudden_end(name: str, wait_status: int) -> CommandError:
    code = os.waitstatus_to_exitcode(wait_status)
    if code == errno.ENOMEM:
        return BadInput("out of memory")
    how = f"was killed: {signal.strsignal(-code)}" if code < 0 else f"failed with exit code {code}"
    return CommandError(f"the {name} engine {how}")


def code_name(variant: str) -> str:
    return "the code before the change" if variant == "before" else f"the {variant} code"


def _fault(fault: Json) -> CommandError:
    what = f"crashed ({signal.strsignal(fault['signal'])})" if fault["signal"] else "hangs"
    line = f", line {fault['line']}" if fault["line"] else ""
    return CommandError(
        f"{code_name(fault['variant'])} {what} at operation {fault['operation']}{line}",
        "If you have edited it, `schedlab check` may show the cause step by step.",
    )


class ReplayEngine:
    """The other end of sim/engine/replay_main.c. It does not outlive its `with` block."""

    def __init__(self, scratch_files: Iterable[IO[bytes]] = ()) -> None:
        their_requests, requests = os.pipe()
        answers, their_answers = os.pipe()
        self._requests, self._answers = os.fdopen(requests, "wb", 0), os.fdopen(answers, "rb")
        theirs = [their_requests, their_answers]
        passed = [*theirs, *(file.fileno() for file in scratch_files)]
        self._pid: int | None = spawn("replay", theirs, passed, STDERR)
        os.close(their_requests)
        os.close(their_answers)
        self.about = self._receive()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure and self._pid:
            os.kill(self._pid, signal.SIGKILL)
        self._requests.close()
        status = self._wait()
        self._answers.close()
        ui.progress("")
        if status and not failure:
            raise sudden_end("replay", status)

    def _wait(self) -> int:
        pid, self._pid = self._pid, None
        return os.waitpid(pid, 0)[1] if pid else 0

    def _receive(self) -> Json:
        while (line := self._answers.readline()).endswith(b"\n"):
            message = decode(line)
            if "progress" in message:
                ui.progress(f"replaying: {message['progress']} operations")
            elif "fault" in message:
                self._wait()  # A sanitizer may have a report to finish.
                raise _fault(message["fault"])
            elif "error" in message:
                raise refusal(message["error"])
            else:
                return dict(message["answer"])
        raise sudden_end("replay", self._wait())

    def ask(self, action: str, **request: object) -> Json:
        """Paths and names reach the engine as the bytes that the user typed."""
        text = json.dumps({"do": action, **request}, ensure_ascii=False)
        with suppress(BrokenPipeError):  # The engine has died, and the next line says how.
            self._requests.write(os.fsencode(text) + b"\n")
        return self._receive()

    def load(self, variant: str, module: Path) -> None:
        if reason := self.ask("load", variant=variant, path=str(module))["refusal"]:
            raise BadInput(
                f"cannot load {code_name(variant)}: {reason}",
                "Such a change must be in the checkout, so that ./run rebuilds the simulator.",
            )
