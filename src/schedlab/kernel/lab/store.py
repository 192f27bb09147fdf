# SPDX-License-Identifier: GPL-2.0-only
"""The folder of one run on one host. Its files are all that a later command needs to resume."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from schedlab import files, outputs
from schedlab.documents import Fields

SIDES = ("stock", "patched")


@dataclass(frozen=True)
class Boot:
    side: str
    number: int

    @property
    def name(self) -> str:
        """Of its result on the host."""
        return f"{self.side}-{self.number}"

    @staticmethod
    def named(name: str) -> "Boot | None":
        found = re.fullmatch(rf"({'|'.join(SIDES)})-([1-9][0-9]{{0,6}})", name)
        return Boot(found[1], int(found[2])) if found else None


def _is_complete(result: bytes) -> bool:
    try:
        return json.loads(result)["complete"] is True
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


class Store:
    def __init__(self, output: Path, host: str, digest: str) -> None:
        """`digest` stands for the machine, the kernels and the settings."""
        name = re.sub(r"[^\w.-]", "_", host.rpartition("@")[2]).lstrip(".")
        self.path = output / f"{name}-{digest}"
        self.packages = self.path / "packages"
        self._digest = digest

    @property
    def owner(self) -> str | None:
        """What marks a host as this run's. The same command in another folder is another run."""
        token = files.read(self.path / "token")
        return f"{self._digest}-{token.data.decode(errors='replace').strip()}" if token else None

    def create(self) -> None:
        if not self.owner:
            files.write(self.path, {"token": files.Content(f"{os.urandom(8).hex()}\n".encode())})

    def _file(self, boot: Boot) -> Path:
        return self.path / boot.side / f"boot-{boot.number}.json"

    def has(self, boot: Boot) -> bool:
        return self._file(boot).exists()

    def missing(self, boots: int) -> list[Boot]:
        """In turn, so that a drift of the machine falls on both sides."""
        every = (Boot(side, number) for number in range(1, boots + 1) for side in SIDES)
        return [boot for boot in every if not self.has(boot)]

    def keep(self, boot: Boot, result: bytes) -> None:
        """One that was cut short is kept as evidence, under a name that no comparison reads."""
        path = self._file(boot)
        path.parent.mkdir(parents=True, exist_ok=True)
        outputs.save("--output", path if _is_complete(result) else path.with_suffix(".cut"), result)

    def sides(self) -> list[list[Fields]]:
        found = (sorted((self.path / side).glob("*.json")) for side in SIDES)
        return [[Fields.read(path) for path in paths] for paths in found]
