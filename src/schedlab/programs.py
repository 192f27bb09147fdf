# SPDX-License-Identifier: GPL-2.0-only
"""Finding and running other programs."""

import shlex
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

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


def output(
    command: Command,
    *,
    cwd: Path | None = None,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> bytes:
    """Run a short command. If it fails, the error's hint is the end of its stderr."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe) as child:
        try:
            stdout, stderr = child.communicate(stdin)
        except BaseException:
            # Not SIGKILL, after which git would leave its locks and a compiler its scratch files.
            child.terminate()
            child.wait()
            raise
    if child.returncode:
        raise CommandError(f"{_quoted(command)} failed", tail(stderr.decode(errors="replace")))
    return stdout


def run_logged(command: Command, log: Path, env: Mapping[str, str]) -> str:
    """Run a long command, showing its latest line. Append its output to `log` and return it."""
    started = time.monotonic()
    lines = []
    with (
        log.open("a", buffering=1) as file,
        subprocess.Popen(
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
        try:
            for line in process.stdout:
                file.write(line)
                lines.append(line)
                ui.progress(f"{time.monotonic() - started:5.0f} s {line.rstrip()}")
        except BaseException:
            process.terminate()
            raise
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
