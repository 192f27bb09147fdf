# SPDX-License-Identifier: GPL-2.0-only
"""--perfetto: the engine's log of spans, whose form is in sim/engine/span_log.h."""

import functools
import itertools
from typing import IO

from schedlab import perfetto
from schedlab.documents import Json
from schedlab.tables import printable

from . import counts
from .figures import VARIANT_TITLES

_CPUS, _DEVICES = 1, 2  # groups
_FIRST_CPU_TRACK = 10
_VARIANTS = list(VARIANT_TITLES)
_LEFT_OUT = b""


def task_title(task: int, name: str) -> str:
    return f"{printable(name) or 'task'} ({task})"


def _title(who: bytes) -> str:
    number, _, name = who[1:-1].partition(b" ")
    if who.startswith(b"t"):
        return task_title(int(number), name.decode(errors="backslashreplace"))
    return f"CPU {int(number)}" if who.startswith(b"c") else "CPUs own the IDs"


@functools.lru_cache(maxsize=1 << 16)
def _encoded_title(who: bytes) -> bytes:
    return perfetto.encode(_title(who))


class _Tracks:
    """Names each track when the log first has it, and forgets those of a process that ends."""

    def __init__(self, writer: perfetto.Writer, result: Json, most_cpus: int) -> None:
        self.templates: dict[bytes, bytes] = {}
        self._writer, self._result = writer, result
        self._cpus = 0
        self._numbers = itertools.count(_FIRST_CPU_TRACK + most_cpus + 1)
        self._groups: dict[int, int] = {}
        self._keys: dict[int, list[bytes]] = {}

    def meet(self, key: bytes, who: bytes) -> bytes:
        """Act on a line whose key has no template yet, and return the one for it."""
        kind, *fields = key.split(b":")
        numbers = [int(field) for field in fields]
        if kind == b"boot":
            self._boot(*numbers)
        elif kind == b"end":
            self._end_process(numbers[0], who)
        elif kind == b"cpu":
            self.templates[key] = perfetto.slice_template(_CPUS, _FIRST_CPU_TRACK + numbers[0])
        elif kind == b"armed":
            self.templates[key] = self._device(*numbers)
        else:
            self.templates[key] = self._ownership(*numbers)
            self._keys.setdefault(numbers[0], []).append(key)
        return self.templates.get(key, _LEFT_OUT)

    def _boot(self, cpus: int) -> None:
        for cpu in range(self._cpus, cpus):
            self._writer.name_track(_CPUS, _FIRST_CPU_TRACK + cpu, f"CPU {cpu}")
        self._cpus = max(self._cpus, cpus)

    def _device(self, variant: int, cpu: int) -> bytes:
        if not counts.can_draw_device(self._result, _VARIANTS[variant]):
            return _LEFT_OUT
        name = f"CPU {cpu} armed expiry, {VARIANT_TITLES[_VARIANTS[variant]]}"
        return perfetto.counter_template(_DEVICES, name, "us ahead")

    def _ownership(self, process: int, variant: int, cid: int | None = None) -> bytes:
        if not counts.can_draw_ids(self._result, _VARIANTS[variant]):
            return _LEFT_OUT
        if process not in self._groups:
            self._groups[process] = next(self._numbers)
        group, track = self._groups[process], next(self._numbers)
        name = "mode" if cid is None else f"CID {cid}"
        self._writer.name_track(group, track, f"{name}, {VARIANT_TITLES[_VARIANTS[variant]]}")
        return perfetto.slice_template(group, track)

    def _end_process(self, process: int, leader: bytes) -> None:
        """Only now is its name final."""
        for key in self._keys.pop(process, []):
            del self.templates[key]
        if process in self._groups:
            self._writer.name_group(self._groups.pop(process), f"CIDs of {_title(leader)}")


def write(stream: IO[bytes], span_log: IO[bytes], result: Json, most_cpus: int) -> None:
    writer = perfetto.Writer(stream)
    writer.name_group(_CPUS, "CPUs")
    writer.name_group(_DEVICES, "Timer devices")
    tracks = _Tracks(writer, result, most_cpus)
    known, put = tracks.templates.get, stream.write

    span_log.seek(0)
    for line in span_log:
        key, start, length, who = line.split(b" ", 3)
        template = known(key)
        if template is None:
            template = tracks.meet(key, who)
        if template:
            put(template % (start, length, _encoded_title(who)))
    writer.end(prediction=result["prediction"], withheld=result["withheld"])
