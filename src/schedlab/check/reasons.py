# SPDX-License-Identifier: GPL-2.0-only
"""What the checker cannot tell apart or reach, as sim/check/bugs lists it with the reasons."""

from dataclasses import dataclass

from schedlab.errors import BadInput
from schedlab.layout import PROJECT

EQUIVALENT, COST_ONLY, BLIND_SPOT = "equivalent", "cost only", "blind spot"
_LISTS = {EQUIVALENT: "equivalent", COST_ONLY: "cost-only", BLIND_SPOT: "blind-spots"}


@dataclass(frozen=True)
class Listed:
    kind: str
    reason: str


def read(folder: str, name: str) -> dict[str, str]:
    """One or more entries, a line each, are followed by their reason on indented lines."""
    path = PROJECT / "sim/check/bugs" / folder / f"{name}.txt"
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    reasons: dict[str, str] = {}
    group: list[str] = []
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        if not line[0].isspace():
            if line.strip() in reasons:
                raise BadInput(f"{path}:{number}: '{line.strip()}' is listed twice")
            if group and reasons[group[0]]:
                group = []
            group.append(line.strip())
            reasons[line.strip()] = ""
        elif not group:
            raise BadInput(f"{path}:{number}: a reason with no entry above it")
        else:
            reasons.update({key: f"{reasons[key]} {line.strip()}".strip() for key in group})
    if group and not reasons[group[0]]:
        raise BadInput(f"{path}:{len(lines)}: the last entry has no reason")
    return reasons


def listed_mutants(folder: str) -> dict[str, Listed]:
    listed: dict[str, Listed] = {}
    for kind, name in _LISTS.items():
        for key, reason in read(folder, name).items():
            if key in listed:
                lists = f"{_LISTS[listed[key].kind]}.txt and {name}.txt"
                raise BadInput(f"sim/check/bugs/{folder}: '{key}' is in both {lists}")
            listed[key] = Listed(kind, reason)
    return listed
