# SPDX-License-Identifier: GPL-2.0-only
"""Reads a file from --perfetto, and holds it to the rules of the Trace Event Format."""

import json
from collections import defaultdict
from decimal import Decimal


def read_tracks(path):
    """By (group, track): slices as (start, end, name), and a counter's (time, value). In ns.

    Groups are known by their names, so the input must not use a task id twice.
    """
    events = json.loads(path.read_text(encoding="utf-8"), parse_float=Decimal)["traceEvents"]
    names = {}
    for event in events:
        if event["ph"] == "M":
            key = event["pid"], event.get("tid")
            assert event["name"] == ("thread_name" if "tid" in event else "process_name")
            assert key not in names, event
            names[key] = event["args"]["name"]

    tracks = defaultdict(list)
    for event in events:
        if event["ph"] == "M":
            continue
        group, start = names[event["pid"], None], event["ts"] * 1000
        assert start >= 0 and isinstance(event["name"], str), event
        if event["ph"] == "C":
            (value,) = event["args"].values()
            track = tracks[group, event["name"]]
            assert not track or track[-1][0] <= start, event
            track.append((start, value * 1000))
        else:
            track = tracks[group, names[event["pid"], event["tid"]]]
            assert event["ph"] == "X" and event["dur"] >= 0, event
            assert not track or track[-1][1] <= start, f"overlap: {event}"
            track.append((start, start + event["dur"] * 1000, event["name"]))
    return dict(tracks)
