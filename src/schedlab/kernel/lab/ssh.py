# SPDX-License-Identifier: GPL-2.0-only
"""Running a script as root on a host, through the user's own ssh."""

import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from schedlab import programs
from schedlab.documents import MAX_BYTES
from schedlab.errors import CommandError

# None of these bears on host keys. Nobody is there to answer a prompt after a reboot, a shared
# connection would not survive it, and a test kernel has no need of the user's agent.
_OPTIONS = (
    *("BatchMode=yes", "ConnectTimeout=30", "ServerAliveInterval=15", "ServerAliveCountMax=4"),
    *("ControlPath=none", "RemoteCommand=none", "RequestTTY=no", "StdinNull=no"),
    *("ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no"),
)
_AS_ROOT = 'test "$(id -u)" = 0 && exec "$@"; exec sudo -n "$@"'
_PATH = "PATH=/usr/sbin:/usr/bin:/sbin:/bin:$PATH; umask 022; "
_FIRST_SIGNAL_STATUS = 129
_TICK = 0.2


class Lost(CommandError):
    """The connection failed, and the script may or may not have run."""

    @property
    def was_turned_away(self) -> bool:
        """So the host is running."""
        return bool(re.search("Permission denied|Too many authentication", self.hint))


class Stalled(Lost):
    """The script has not ended. Running it again would not help."""


class Untrusted(CommandError):
    """ssh does not accept the host's key. Trying again would not help."""


@dataclass
class Connection:
    name: str  # as the user gave it
    config: Path | None = None
    # Called often while a script runs. It ends the wait by raising.
    watch: Callable[[], None] = field(default=lambda: None)

    def _command(self, script: str, arguments: Sequence[str]) -> list[str]:
        remote = ["sh", "-c", _AS_ROOT, "sh", "sh", "-c", _PATH + script, "sh", *arguments]
        options = [word for option in _OPTIONS for word in ("-o", option)]
        options += ["-F", str(self.config)] if self.config else []
        return ["ssh", *options, "--", self.name, shlex.join(remote)]

    def _wait(self, child: subprocess.Popen[bytes], seconds: float, *outputs: IO[bytes]) -> int:
        deadline = time.monotonic() + seconds
        while True:
            with suppress(subprocess.TimeoutExpired):
                child.wait(_TICK)
            if any(output.tell() > MAX_BYTES for output in outputs):
                raise CommandError(f"the answer is longer than {MAX_BYTES >> 20} MB")
            if child.returncode is not None:
                return child.returncode
            if time.monotonic() > deadline:
                raise Stalled("the host has stalled", f"It had {seconds:.0f} s for one step.")
            self.watch()

    def run(self, script: str, arguments: Sequence[str], stdin: IO[bytes], seconds: float) -> bytes:
        """ssh is apart from the terminal, so that Ctrl-C cuts no step in half."""
        command = self._command(script, arguments)
        stdin.seek(0)
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            streams = {"stdin": stdin, "stdout": out, "stderr": err}
            with programs.started(command, start_new_session=True, **streams) as child:
                code = self._wait(child, seconds, out, err)
            out.seek(0)
            err.seek(0)
            if not code:
                return out.read()
            said = programs.tail(err.read().decode(errors="replace"))
        if 0 < code < _FIRST_SIGNAL_STATUS:
            raise CommandError("a step failed on the host", said)
        if "Host key verification failed" in said:
            raise Untrusted("ssh does not trust the host's key", f"{said}\nTry: ssh {self.name}")
        raise Lost("ssh cannot reach the host", said)
