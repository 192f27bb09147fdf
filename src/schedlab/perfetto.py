# SPDX-License-Identifier: GPL-2.0-only
"""Streams a timeline in the Trace Event Format, the JSON that Perfetto opens.

The format knows only processes and threads, so a group of tracks poses as the one and a track
as the other. The caller numbers both, from 1. Times are microseconds.
"""

import json
from typing import IO

from .documents import FORMAT_VERSION


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def slice_template(group: int, track: int) -> bytes:
    """For a caller with millions of slices: fill in a start, a length and an encoded name."""
    return b',\n{"ph":"X","pid":%d,"tid":%d,"ts":%%s,"dur":%%s,"name":%%s}' % (group, track)


def counter_template(group: int, name: str, unit: str) -> bytes:
    """Takes a time, a value, and a third that it drops, so that it can stand in for a slice's."""
    title, key = (encode(text).replace(b"%", b"%%") for text in (name, unit))
    return b',\n{"ph":"C","pid":%d,"ts":%%s,"name":%s,"args":{%s:%%s}}%%.0s' % (group, title, key)


class Writer:
    """Write a filled template straight to the stream, once a group has been named."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._separator = b'{"traceEvents":[\n'

    def _add(self, **event: object) -> None:
        self._stream.write(self._separator + encode(event))
        self._separator = b",\n"

    def name_group(self, group: int, name: str) -> None:
        self._add(ph="M", name="process_name", pid=group, args={"name": name})

    def name_track(self, group: int, track: int, name: str) -> None:
        self._add(ph="M", name="thread_name", pid=group, tid=track, args={"name": name})

    def add_slice(
        self, group: int, track: int, start: int, length: int, name: str, source: str = ""
    ) -> None:
        text = encode(name) + (b',"args":' + encode({"source": source}) if source else b"")
        self._stream.write(slice_template(group, track) % (encode(start), encode(length), text))

    def end(self, **metadata: object) -> None:
        about = encode({"format_version": FORMAT_VERSION, **metadata})
        self._stream.write(b'\n],"displayTimeUnit":"ns","metadata":%s}\n' % about)
