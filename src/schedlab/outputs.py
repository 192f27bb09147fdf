# SPDX-License-Identifier: GPL-2.0-only
"""The one way to write a file that the user asked for: whole or not at all.

Until it is committed, its bytes are in a file without a name, so even a kill leaves nothing.
An input is refused. A link is followed, a device or a FIFO is written to, and "-" is stdout.
"""

import errno
import os
import shutil
import signal
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from . import ui
from .errors import BadInput

# Take it from the command line as a string: Path("./-") is "-".
Name = str | Path
_STDIN, _STDOUT = 0, 1


def _status(name: Name, dash: int) -> os.stat_result:
    return os.fstat(dash) if str(name) == "-" else os.stat(name)  # noqa: PTH116


def _is_same(name: Name, dash: int, other: os.stat_result) -> bool:
    try:
        return os.path.samestat(_status(name, dash), other)
    except OSError:
        return False


class Output:
    """Write to `draft`, or let a child write to its descriptor, and then commit()."""

    def __init__(self, option: str, name: Name, inputs: Iterable[Name | None] = ()) -> None:
        self.option, self.name = option, name
        self.is_stdout = False
        self._target: Path | None = None  # without symbolic links; only for a regular file
        self._old: os.stat_result | None = None
        with self.reporting():
            self._resolve([each for each in inputs if each is not None])
            self.draft = self.scratch_file()

    def scratch_file(self) -> IO[bytes]:
        """Beside the target, which shows at once whether that folder can be written."""
        return tempfile.TemporaryFile(dir=self._target.parent if self._target else None)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise BadInput(f"{self.option}: cannot write '{self.name}': {error.strerror}") from None

    def _resolve(self, inputs: list[Name]) -> None:
        try:
            self._old = old = _status(self.name, _STDOUT)
        except FileNotFoundError:
            if str(self.name).rpartition("/")[2] in ("", ".", ".."):
                raise
            self._target = Path(os.path.realpath(self.name))
            return
        if not stat.S_ISCHR(old.st_mode) and any(_is_same(each, _STDIN, old) for each in inputs):
            raise BadInput(f"{self.option}: '{self.name}' is the input", "Choose another name.")
        self.is_stdout = str(self.name) == "-" or (
            _is_same("-", _STDOUT, old) and not _is_same(os.devnull, _STDOUT, old)
        )
        if self.is_stdout:
            return
        if stat.S_ISDIR(old.st_mode):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if not os.access(self.name, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if stat.S_ISREG(old.st_mode):
            self._target = Path(os.path.realpath(self.name))

    def collides_with(self, other: "Output") -> bool:
        if self._target and self._old and other._old:
            return os.path.samestat(self._old, other._old)
        if self._target:
            return self._target == other._target
        return self.is_stdout and other.is_stdout

    def write(self, data: str | bytes) -> None:
        with self.reporting():
            self.draft.write(os.fsencode(data))
            self.draft.flush()

    def commit(self, *, executable: bool = False, owner: tuple[int, int] | None = None) -> None:
        """`owner` is the user and the group of a file that is new."""
        ui.progress("")
        with self.reporting(), self.draft:
            self.draft.seek(0)
            if self.is_stdout:
                sys.stdout.flush()
                shutil.copyfileobj(self.draft, sys.stdout.buffer)
                sys.stdout.buffer.flush()
            elif not self._target:
                self._copy_in_place()
            else:
                with _signals_held():
                    # A new file would part from the old one's other hard links.
                    if self._old and self._old.st_nlink > 1:
                        self._copy_in_place()
                    else:
                        self._replace(self._target, executable, owner)

    def _copy_in_place(self) -> None:
        with Path(self.name).open("wb") as file:
            shutil.copyfileobj(self.draft, file)

    def _replace(self, target: Path, executable: bool, owner: tuple[int, int] | None) -> None:
        copy = target.with_name(f".schedlab-{os.urandom(6).hex()}")
        mode = 0o600 if self._old else 0o777 if executable else 0o666
        try:
            with open(copy, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
                shutil.copyfileobj(self.draft, file)
                file.flush()
                if owner := (self._old.st_uid, self._old.st_gid) if self._old else owner:
                    with suppress(PermissionError):  # Only root may give a file away.
                        os.fchown(file.fileno(), *owner)
                if self._old:
                    os.fchmod(file.fileno(), self._old.st_mode & 0o777)
                os.fsync(file.fileno())
            copy.replace(target)
        finally:
            copy.unlink(missing_ok=True)


@contextmanager
def _signals_held() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def prepare(
    named: Mapping[str, Name | None], inputs: Iterable[Name | None] = ()
) -> dict[str, Output]:
    """An output for each option that was given. Call it before the work, to fail early."""
    inputs = list(inputs)
    outputs: dict[str, Output] = {}
    for option, name in named.items():
        if name is None:
            continue
        output = Output(option, name, inputs)
        for earlier in outputs.values():
            if output.collides_with(earlier):
                raise BadInput(
                    f"{earlier.option} and {option} both write '{name}'",
                    "Give each a file of its own.",
                )
        outputs[option] = output
    return outputs


def save(option: str, name: Name, data: str | bytes, inputs: Iterable[Name | None] = ()) -> None:
    output = Output(option, name, inputs)
    output.write(data)
    output.commit()
