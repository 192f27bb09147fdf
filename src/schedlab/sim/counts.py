# SPDX-License-Identifier: GPL-2.0-only
"""A machine's counts as `sim --json` has them: the engine's, and the sums and shares of those."""

from schedlab.documents import Json


def _quotient(part: int, whole: int) -> float | None:
    return float(f"{part / whole:.9g}") if whole else None


def _cid(raw: Json) -> Json:
    counts: Json = {"switches": raw["switches"]}
    for cost, in_switch in raw["in_switch"].items():
        in_upkeep = raw["in_upkeep"][cost]
        counts[cost] = in_switch + in_upkeep
        counts[f"{cost}_per_switch"] = _quotient(counts[cost], raw["switches"])
        counts[f"{cost}_in_switch"] = in_switch
        counts[f"{cost}_in_upkeep"] = in_upkeep
    events = raw["cid"]
    counts["mode_changes"] = events["to_cpu_mode"] + events["to_task_mode"]
    return {**counts, "highest_id": raw["highest_id"], **events}


def _timer(events: Json) -> Json:
    return {
        **events,
        "tree_operations": events["tree_inserts"] + events["tree_erases"],
        "in_place_share": _quotient(events["kept_in_place"], events["restarts"]),
        "empty_interrupt_share": _quotient(events["empty_interrupts"], events["interrupts"]),
    }


def _tlb(events: Json) -> Json:
    places = "local", "remote", "kernel"
    sums = {
        kind: sum(events[f"{place}_{kind}"] for place in places)
        for kind in ("full_flushes", "partial_flushes")
    }
    return {**events, **sums}


def derive(raw: Json, has_events: Json) -> Json:
    subsystems = {"cid": _cid(raw), "timer": _timer(raw["timer"]), "tlb": _tlb(raw["tlb"])}
    return {name: {"has_events": has_events[name], **each} for name, each in subsystems.items()}


def list_withheld(entries: list[Json], columns: Json) -> list[Json]:
    """The engine names whole subsystems, less what is kept. This spells out their keys."""
    withheld = []
    for entry in entries:
        keys = (
            f"{subsystem}.{key}"
            for subsystem in entry["subsystems"]
            for key in columns["new"][subsystem]
            if key != "has_events"
        )
        affected = entry["columns"]
        if "before" in columns and "new" in affected:
            affected = [*affected, "before"]
        withheld.append(
            {
                "keys": [key for key in keys if key not in entry["kept"]],
                "columns": affected,
                "cause": entry["cause"],
                "remedy": entry["remedy"],
            }
        )
    return withheld


def is_withheld(withheld: list[Json], column: str, subsystem: str, key: str) -> bool:
    return any(column in e["columns"] and f"{subsystem}.{key}" in e["keys"] for e in withheld)


def withhold(withheld: list[Json], column: str, counts: Json) -> Json:
    """`counts` with null for each that the input cannot support."""
    return {
        subsystem: {
            key: None if is_withheld(withheld, column, subsystem, key) else value
            for key, value in values.items()
        }
        for subsystem, values in counts.items()
    }


def can_draw_ids(result: Json, variant: str) -> bool:
    shown = "highest_id", "mode_changes"
    return not any(is_withheld(result["withheld"], variant, "cid", key) for key in shown)


def can_draw_device(result: Json, variant: str) -> bool:
    return not is_withheld(result["withheld"], variant, "timer", "clockevent_programs")
