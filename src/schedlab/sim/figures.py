# SPDX-License-Identifier: GPL-2.0-only
"""What people are shown of a result. The table and the page both take their words from here."""

import enum
from collections.abc import Iterator, Sequence

from schedlab.documents import Json
from schedlab.tables import amount

from .counts import is_withheld

WITHHELD = "withheld"
VARIANT_TITLES = {"baseline": "Linux 6.12", "new": "new"}
SECTION_TITLES = {"cid": "Concurrency IDs", "timer": "Timers", "tlb": "TLB"}


class Shown(enum.IntEnum):
    ALWAYS = 0  # in the tour and in a sweep too
    IN_FULL = 1
    IF_CHANGED = 2  # by a mechanism or an edit


class Figure:
    def __init__(self, path: str, label: str, shown: Shown, has_ratio: bool = True) -> None:
        self.section, self.key = path.split(".")
        self.label, self.shown, self.has_ratio = label, shown, has_ratio

    def value(self, column: Json) -> float | None:
        value: float | None = column[self.section].get(self.key)
        return value

    def text(self, value: float | None) -> str:
        if value is None:
            return "-"
        if self.key.endswith("_share"):
            return f"{100 * value:.1f}%"
        return f"{value:.3f}" if isinstance(value, float) else f"{value:,}"

    def is_withheld(self, result: Json, column: str) -> bool:
        return is_withheld(result["withheld"], column, self.section, self.key)


FIGURES = (
    Figure("cid.switches", "context switches", Shown.IN_FULL, has_ratio=False),
    Figure("cid.atomics_in_switch", "atomic operations inside switches", Shown.ALWAYS),
    Figure("cid.atomics_in_upkeep", "atomic operations at fork, exit etc.", Shown.ALWAYS),
    Figure("cid.atomics_per_switch", "all atomic operations, per switch", Shown.ALWAYS),
    Figure("cid.barriers_per_switch", "all barriers, per switch", Shown.ALWAYS),
    Figure("cid.line_transfers_per_switch", "all cache-line transfers, per switch", Shown.ALWAYS),
    Figure("cid.line_transfers", "cache-line transfers", Shown.IF_CHANGED),
    Figure("cid.barriers", "barriers", Shown.IF_CHANGED),
    Figure("cid.mode_changes", "mode changes", Shown.IN_FULL, has_ratio=False),
    Figure("cid.highest_id", "highest ID", Shown.IN_FULL, has_ratio=False),
    Figure("timer.clockevent_programs", "device writes", Shown.ALWAYS),
    Figure("timer.counter_reads", "counter reads", Shown.IN_FULL),
    Figure("timer.indirect_counter_reads", "counter reads through a pointer", Shown.IF_CHANGED),
    Figure("timer.starts", "timer starts", Shown.IF_CHANGED),
    Figure("timer.cancels", "timer cancels", Shown.IF_CHANGED),
    Figure("timer.head_timer_reads", "reads of a queue's first timer", Shown.IF_CHANGED),
    Figure("timer.target_searches", "searches for a target CPU", Shown.IF_CHANGED),
    Figure("timer.tree_operations", "tree operations", Shown.ALWAYS),
    Figure("timer.in_place_share", "restarts kept in place", Shown.IN_FULL, has_ratio=False),
    Figure("timer.interrupts", "interrupts", Shown.IN_FULL),
    Figure("timer.empty_interrupts", "interrupts that ran nothing", Shown.ALWAYS, has_ratio=False),
    Figure("tlb.ipis", "IPIs", Shown.ALWAYS),
    Figure("tlb.full_flushes", "full flushes", Shown.IN_FULL),
    Figure("tlb.partial_flushes", "partial flushes", Shown.IN_FULL),
    Figure("tlb.switch_full_flushes", "full flushes at a switch", Shown.IN_FULL),
    Figure("tlb.waits_preempt_off", "waits with preemption off", Shown.ALWAYS),
)


def is_workload(result: Json) -> bool:
    return "seed" in result["input"]


def shown_name(name: str) -> str:
    return "<stdin>" if name == "-" else name


def input_name(result: Json) -> str:
    return shown_name(result["input"]["name"])


def input_size(result: Json) -> str:
    given = result["input"]
    parts = [amount(given["cpus"], "CPU"), amount(given["tasks"], "task")]
    if is_workload(result):
        parts.append(f"seed {given['seed']}")
    else:
        parts.append(amount(given["total_events"], "event"))
    if given["lost_events"]:
        parts.append(amount(given["lost_events"], "lost event"))
    return ", ".join([*parts, f"{given['span_ns'] / 1e9:.3f} s"])


def variants(result: Json) -> dict[str, str]:
    """The title of each machine's column. The ratio is that of the last two."""
    if "before" in result:
        return {"baseline": VARIANT_TITLES["baseline"], "before": "before", "new": "after"}
    return VARIANT_TITLES


def headings(result: Json) -> list[str]:
    ratio = "before / after" if "before" in result else "6.12 / new"
    return [*variants(result).values(), ratio, *([] if is_workload(result) else ["traced"])]


def _ratio(result: Json, figure: Figure) -> str:
    compared = list(variants(result))[-2:]
    if not figure.has_ratio or any(figure.is_withheld(result, each) for each in compared):
        return ""
    old, new = (figure.value(result[each]) for each in compared)
    if new:
        return f"{(old or 0) / new:.2f}x"
    return "all gone" if old else "-"


def cells(result: Json, figure: Figure) -> list[str]:
    """One for each of the headings."""
    row = [
        WITHHELD if figure.is_withheld(result, each) else figure.text(figure.value(result[each]))
        for each in variants(result)
    ]
    row.append(_ratio(result, figure))
    if not is_workload(result):
        traced = figure.value(result["traced"])
        row.append("" if traced is None else figure.text(traced))
    return row


def _is_changed(figure: Figure, results: Sequence[Json]) -> bool:
    return any(
        "before" in r and figure.value(r["before"]) != figure.value(r["new"]) for r in results
    )


def _chosen(results: Sequence[Json], section: str, shown: Shown) -> Iterator[Figure]:
    """Whatever an edit changes is shown, if need be under its JSON key."""
    named = {figure.key: figure for figure in FIGURES if figure.section == section}
    others = (
        Figure(f"{section}.{key}", key, Shown.IF_CHANGED)
        for key, value in results[0]["new"][section].items()
        if key not in named and isinstance(value, int)
    )
    for figure in *named.values(), *others:
        if figure.shown <= shown or _is_changed(figure, results):
            yield figure


def _is_unknown(figure: Figure, result: Json) -> bool:
    withheld = all(figure.is_withheld(result, each) for each in variants(result))
    return withheld and figure.value(result["traced"]) is None


def sections(
    results: Sequence[Json], shown: Shown, noun: str
) -> Iterator[tuple[str, list[Figure]]]:
    """A title and the rows for each subsystem, of one run or of a sweep. `noun` is the input."""
    for section, title in SECTION_TITLES.items():
        chosen = list(_chosen(results, section, shown))
        known = [each for each in chosen if not all(_is_unknown(each, r) for r in results)]
        has_events = any(result["new"][section]["has_events"] for result in results)
        if has_events and known:
            yield title if known == chosen else f"{title}: partly {WITHHELD}", known
        elif any(figure.is_withheld(r, "new") for figure in chosen for r in results):
            yield f"{title}: {WITHHELD}", []
        else:
            yield f"{title}: the {noun} has no such events", []


def withheld_notes(result: Json) -> list[str]:
    titles = {**variants(result), "traced": "traced"}
    notes = []
    for entry in result["withheld"]:
        subsystems = dict.fromkeys(SECTION_TITLES[key.partition(".")[0]] for key in entry["keys"])
        what = ", ".join(subsystems)
        if not set(variants(result)) <= set(entry["columns"]):
            what += f" ({', '.join(titles[column] for column in entry['columns'])})"
        notes.append(f"{what}: {entry['cause']} {entry['remedy']}")
    return notes


def change_note(result: Json) -> str:
    change = result["change"]
    before = f"commit {change['against'][:12]}" if change["against"] else "the present sources"
    patched = f" with {change['patch']}" if change["patch"] else ""
    note = f'"before" is built from {before}, and "after" from the present sources{patched}.'
    if not change["changes_code"]:
        note += " The change touches none of the new code that the simulator builds."
    return note


def notices_title(result: Json) -> str:
    return "Not as the workload says" if is_workload(result) else "Problems in the trace"
