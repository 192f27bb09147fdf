# SPDX-License-Identifier: GPL-2.0-only
"""--csv: a line for each run, with every count under its JSON path."""

import csv
import io
from collections.abc import Sequence

from schedlab.documents import FORMAT_VERSION, Json

from . import figures


def _field(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.9g}" if isinstance(value, float) else str(value).lower()


def _row(run: Json) -> Json:
    counts = {
        f"{column}.{subsystem}.{key}": _field(value)
        for column in ("baseline", "new", "before")
        for subsystem, values in run.get(column, {}).items()
        for key, value in values.items()
    }
    return {
        **{key: run["input"][key] for key in ("cpus", "tasks", "span_ns")},
        "format_version": FORMAT_VERSION,
        **counts,
        "withheld": " ".join(figures.withheld_notes(run)),
        "prediction": run["prediction"],
    }


def render(runs: Sequence[Json]) -> str:
    rows = [_row(run) for run in runs]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
