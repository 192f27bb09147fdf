# SPDX-License-Identifier: GPL-2.0-only
"""What a result has in addition for an rt-app workload."""

from schedlab.documents import Json
from schedlab.errors import BadInput


def refuse_remarks(name: str, file: Json) -> None:
    """For --strict."""
    if file["remarks"]:
        first = file["remarks"][0]
        raise BadInput(
            f'{name}:{first["line"]}: "{first["key"]}" {first["reason"]}',
            "Leave out --strict to simulate the rest.",
        )


def _remark(remark: Json) -> str:
    more = f" and {remark['count'] - 1} more" if remark["count"] > 1 else ""
    return f'Line {remark["line"]}{more}: "{remark["key"]}" {remark["reason"]}.'


def describe(result: Json, file: Json, run: Json) -> None:
    result["input"] |= {
        "format": "rt-app",
        "tasks": len(run["threads"]),
        "events": file["events"],
        "total_events": sum(file["events"].values()),
        "run_ns": {str(thread["id"]): thread["run_ns"] for thread in run["threads"]},
        "threads": run["threads"],
        "rt_app": file["totals"],
    }
    if run["shared_timer_line"]:
        result["assumptions"].append(
            f"Several threads share the timer in line {run['shared_timer_line']}, since its ref "
            'does not begin with "unique". Each use moves it on by a period.'
        )
    if run["missing_cpu_line"]:
        result["notices"].append(
            f'Line {run["missing_cpu_line"]}: "cpus" names a CPU beyond the machine\'s '
            f"{result['input']['cpus']}. A thread keeps its other CPUs, or gets them all if it "
            "has none."
        )
    result["notices"] += map(_remark, file["remarks"])
    if run["standstill"]:
        result["notices"].append(f"The workload is deadlocked or out of work: {run['standstill']}.")
