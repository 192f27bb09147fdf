# SPDX-License-Identifier: GPL-2.0-only
"""Calls of kit/host.sh. All that a host answers is checked here, or stays bytes."""

import re
import tarfile
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from schedlab.errors import CommandError

from .. import kit
from .ssh import Connection

METHODS = ("tryboot", "grub", "kexec")
STATE = "/var/lib/schedlab-measure"  # as in host.sh
RELEASE = r"[\w.+~-]{1,64}"

_QUESTION_SECONDS = 120
_STEP_SECONDS = 3600
_KIT_SECONDS = 24 * 3600
_SECONDS = {"status": _QUESTION_SECONDS, "identify": _QUESTION_SECONDS, "finish": _KIT_SECONDS}
_FORMS = {
    "boot": r"[0-9a-f-]{36}",
    "release": RELEASE,
    "owner": r"([0-9a-f]{8}-[0-9a-f]{16})?",
    "method": f"({'|'.join(METHODS)})?",
}
# A login script may print before the answer.
_START = "schedlab-answer"
# /run is in memory: a question changes no disk, and a full one cannot stop the undoing.
_CALL = (
    "d=$(mktemp -d /run/schedlab.XXXXXX) || exit; trap 'rm -rf \"$d\"' EXIT; "
    f'tar -xmof - -C "$d" && echo {_START} && sh "$d/host.sh" "$@"'
)
_UPLOAD = f"tar -xmof - --no-same-permissions -C {STATE}/files"


@dataclass(frozen=True)
class Status:
    boot: str
    release: str
    owner: str  # the run that has changed the host, if any
    installed: bool
    pending: bool  # a test kernel is chosen for the next boot

    @property
    def is_test_kernel(self) -> bool:
        return "-schedlab-" in self.release


@dataclass(frozen=True)
class Identity:
    status: Status
    arch: str
    machine: str
    system: str
    method: str  # the owner's


def _checked(key: str, value: str) -> str:
    if not re.fullmatch(_FORMS.get(key, ".*"), value, re.ASCII):
        raise CommandError(f"the host's {key} makes no sense: '{value[:80]}'")
    return value


def _status(facts: Mapping[str, str]) -> Status:
    boot, release, owner = (facts[key] for key in ("boot", "release", "owner"))
    return Status(boot, release, owner, bool(facts["installed"]), facts["pending"] == "yes")


class Host:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.name = connection, connection.name

    def _send(self, script: str, paths: Mapping[str, Path], *words: str) -> bytes:
        with tempfile.TemporaryFile() as stream:
            with tarfile.open(fileobj=stream, mode="w") as tar:
                for name, path in paths.items():
                    tar.add(path.resolve(), name)
            stream.flush()
            seconds = _SECONDS.get(words[0] if words else "", _STEP_SECONDS)
            return self.connection.run(script, words, stream, seconds)

    def call(self, *words: str) -> bytes:
        scripts = {path.name: path for path in kit.SOURCES.glob("*.sh")}
        return self._send(_CALL, scripts, *words).partition(f"{_START}\n".encode())[2]

    def upload(self, paths: Mapping[str, Path]) -> None:
        self._send(_UPLOAD, paths)

    def text(self, *words: str) -> str:
        return self.call(*words).decode(errors="replace").strip()

    def _facts(self, question: str, *more: str) -> dict[str, str]:
        said = dict(line.partition("=")[::2] for line in self.text(question).split("\n"))
        keys = ("boot", "release", "owner", "installed", "pending", *more)
        return {key: _checked(key, said.get(key, "")) for key in keys}

    def status(self) -> Status:
        return _status(self._facts("status"))

    def identify(self) -> Identity:
        keys = ("arch", "machine", "system", "method")
        facts = self._facts("identify", *keys)
        return Identity(_status(facts), *(facts[key] for key in keys))

    def choose_method(self, wanted: str | None) -> str:
        return _checked("method", self.text("choose", wanted or "") or "none")
