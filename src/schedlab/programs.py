# SPDX-License-Identifier: GPL-2.0-only
"""Finding and running other programs."""

import shlex
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import ui
from .errors import BadInput, CommandError

Command = Sequence[str | Path]
TAIL_LINES = 25


def require(packages: Mapping[str, str]) -> None:
    """Name every missing program at once. `packages` maps a program to its Debian package."""
    missing = {name: package for name, package in packages.items() if not shutil.which(name)}
    if missing:
        wanted = " ".join(sorted(set(missing.values())))
        raise BadInput(
            f"cannot find {', '.join(missing)}", f"On Debian: sudo apt-get install {wanted}"
        )


def tail(text: str) -> str:
    return "\n".join(text.splitlines()[-TAIL_LINES:])


def _quoted(command: Command) -> str:
    return shlex.join(str(word) for word in command)


@contextmanager
def _interrupts_put_off() -> Iterator[None]:
    """Not by a signal mask, which a child would inherit. Only the main thread gets signals."""
    stoppers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {
        n: signal.getsignal(n) for n in stoppers if is_main and callable(signal.getsignal(n))
    }
    received: list[int] = []
    for number in handlers:
        signal.signal(number, lambda number, _: received.append(number))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def started(command: Command, **options: Any) -> Iterator[subprocess.Popen[Any]]:
    """A child that does not outlive an error or an interrupt, even one that comes as it starts."""
    child = None
    try:
        with _interrupts_put_off():
            child = subprocess.Popen(command, **options)
        yield child
    except BaseException:
        if child:
            # Not SIGKILL, after which git would leave its locks and a compiler its scratch files.
            child.terminate()
        raise
    finally:
        if child:
            with child:
                pass  # This closes its pipes, and waits for it.


def output(
    command: Command,
    *,
    cwd: Path | None = None,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> bytes:
    """Run a short command. If it fails, the error's hint is the end of its stderr."""
    pipe = subprocess.PIPE
    with started(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe) as child:
        stdout, stderr = child.communicate(stdin)
    if child.returncode:
        raise CommandError(f"{_quoted(command)} failed", tail(stderr.decode(errors="replace")))
    return bytes(stdout)


def matching(pattern: str, names: list[str]) -> set[str]:
    """--filter is a POSIX extended expression, which Python's `re` reads differently."""
    command = ["grep", "-E", "-e", pattern]
    done = subprocess.run(
        command, input="\n".join(names), capture_output=True, errors="replace", check=False
    )
    if done.returncode > 1:
        raise BadInput(f"--filter '{pattern}': {done.stderr.removeprefix('grep: ').strip()}")
    return set(done.stdout.splitlines())


def run_logged(command: Command, log: Path, env: Mapping[str, str]) -> str:
    """Run a long command, showing its latest line. Append its output to `log` and return it."""
    began = time.monotonic()
    lines = []
    with (
        log.open("a", buffering=1) as file,
        started(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process,
    ):
        assert process.stdout
        file.write(f"$ {_quoted(command)}\n")
        for line in process.stdout:
            file.write(line)
            lines.append(line)
            ui.progress(f"{time.monotonic() - began:5.0f} s {line.rstrip()}")
    ui.progress("")
    text = "".join(lines)
    if process.returncode:
        raise CommandError(f"{command[0]} failed; the whole log is {log}", _from_first_error(lines))
    return text


def _from_first_error(lines: list[str]) -> str:
    """A parallel build goes on for a while, so its last lines may not show the cause."""
    for index, line in enumerate(lines):
        if "error:" in line or "undefined reference" in line:
            return "".join(lines[index : index + TAIL_LINES])
    return tail("".join(lines))
