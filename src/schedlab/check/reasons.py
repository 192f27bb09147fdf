# SPDX-License-Identifier: GPL-2.0-only
"""What the checker cannot tell apart or reach, as sim/check/bugs lists it with the reasons."""

from schedlab.errors import BadInput
from schedlab.layout import PROJECT


def read(subsystem: str, name: str) -> dict[str, str]:
    """One or more entries, a line each, are followed by their reason on indented lines."""
    path = PROJECT / "sim/check/bugs" / subsystem / f"{name}.txt"
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    reasons: dict[str, str] = {}
    group: list[str] = []
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        if not line[0].isspace():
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
