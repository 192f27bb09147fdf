# SPDX-License-Identifier: GPL-2.0-only
"""The reports as text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from schedlab import stats, tables
from schedlab.bench.report import format_ns
from schedlab.stats import Estimate, Verdict

from . import function, kernel, matrix
from .comparison import Cell, Controls
from .timing import COLD, IBPB, TAIL, WARM, WHOLE, Cooling
from .variants import ADDED_CALLS, EMPTY, Arm

_WIDTH = 100
_COLUMNS = ((TAIL, WARM), (TAIL, COLD), (WHOLE, WARM), (WHOLE, COLD))
_BRIEF_FUNCTIONS = 3
_BRIEF_KERNEL_FUNCTIONS = 8


def _with_bounds(estimate: Estimate, form: str) -> str:
    return f"{estimate.median:{form}} [{estimate.low:{form}}, {estimate.high:{form}}]"


def time_text(cell: Cell | None) -> str:
    if not cell:
        return ""
    digits = 2 if cell.ns.median < 10 else 1
    if not (change := cell.difference_ns):
        return f"{_with_bounds(cell.ns, f'.{digits}f')}  "
    mark = (
        " " if cell.verdict is not Verdict.SAME else "=" if change.low <= 0 <= change.high else "~"
    )
    return f"{_with_bounds(change, f'+.{digits}f')} {mark}"


def _functions(sizes: Mapping[str, int], verbose: bool) -> str:
    largest = Counter(sizes).most_common()
    shown = largest if verbose else largest[:_BRIEF_FUNCTIONS]
    words = [f"{name} {size}" for name, size in shown]
    if rest := largest[len(shown) :]:
        words.append(f"{len(rest)} more {sum(size for _, size in rest)}")
    return ", ".join(words)


def _matrix_rows(build: matrix.Build, timed: bool, verbose: bool) -> Iterator[list[str]]:
    shown = [row for row in build.rows() if verbose or not row.arm.is_control]
    for row in shown:
        path = row.path if row.arm is Arm.CHOICE else ""
        times = [time_text(row.cells.get(column)) for column in _COLUMNS] if timed else []
        shape = ["", ""]
        if row.shape:
            shape = [str(len(row.shape.calls)), _functions(row.shape.functions, verbose)]
        yield [f"  {path}", "" if row.path == EMPTY else row.arm, *times, *shape]


def _controls(controls: Controls) -> list[str]:
    same = "no difference" if controls.same_holds else "FAILED, so trust no verdict"
    positive = "detected" if controls.positive_holds else "NOT ALWAYS DETECTED"
    return [
        f"Same against same: {same}. {controls.same_differing} of {controls.same} intervals "
        f"exclude zero, and chance explains up to {stats.chance_limit(controls.same)}.",
        f"Positive control: {positive}. {ADDED_CALLS} added calls are slower in "
        f"{controls.positive_detected} of {controls.positive} cold comparisons.",
    ]


def _timing_notes(report: matrix.Report, cooling: Cooling) -> list[str]:
    machine, settings = report.machine, report.settings
    how = "an IBPB" if cooling.method == IBPB else f"a thrash of {cooling.branches:,} branches"
    notes = [
        *_controls(report.controls),
        f"Times are ns for one operation, with {stats.CONFIDENCE:.0%} intervals over "
        f"{settings.layouts} layouts. 'choice' is a time, which includes 'empty'. The other arms "
        "are differences from it. Two marks say that there is no measurable difference: = if the "
        "interval includes zero, and ~ if the control's interval reaches as far as the difference.",
        f"Cold is after {how} ({cooling.evidence}).",
        f"{machine.cpu_name}, pinned to CPU {machine.pinned.number}; a tick of its counter is "
        f"{report.ns_per_tick:.3f} ns. These are userspace times, not kernel speed-ups.",
    ]
    return notes + machine.warnings()


def matrix_notes(report: matrix.Report) -> list[str]:
    notes = _timing_notes(report, report.cooling) if report.cooling else []
    for build in report.builds:
        variant = build.variant
        if build.emulator:
            notes.append(
                f"{variant.compiler.label}: every arm ran correctly under {build.emulator}. "
                "Times from emulation mean nothing, and are withheld."
            )
        elif variant.compiler.is_cross:
            notes.append(f"{variant.compiler.label}: compiled and not run.")
        if variant.retpolines and not variant.return_thunks:
            notes.append(f"{variant.compiler.label} has retpolines but no return thunks.")
    notes.append("Calls are those in the disassembly that inlining could remove, taken or not.")
    return list(dict.fromkeys(notes))


def matrix_text(report: matrix.Report, verbose: bool) -> str:
    timed = report.cooling is not None
    times = [f"{region}, {predictor}  " for region, predictor in _COLUMNS] if timed else []
    heading = ["  path", "arm", *times, "calls", "bytes of each function"]
    sections = [(b.variant.label, list(_matrix_rows(b, timed, verbose))) for b in report.builds]
    table = tables.in_sections(heading, "ll" + "r" * len(times) + "rl", sections)
    return tables.blocks(table, tables.wrapped(matrix_notes(report), _WIDTH))


def _change(name: str, stock: int, patched: int, remark: str = "") -> list[str]:
    return [f"  {name}", f"{stock:,}", f"{patched:,}", f"{patched - stock:+,}", remark]


def _counted(names: Sequence[str]) -> str:
    return ", ".join(name + f" x{n}" * (n > 1) for name, n in Counter(names).items()) or "none"


def _object_rows(build: kernel.Objects, verbose: bool) -> Iterator[list[str]]:
    stock, patched, names = build.stock, build.patched, build.functions()
    shown = names if verbose else names[:_BRIEF_KERNEL_FUNCTIONS]
    for name in shown:
        frames = [str(side.frames.get(name, "-")) for side in (stock, patched)]
        remark = f"frame {frames[0]} to {frames[1]}"
        yield _change(name, stock.functions[name], patched.functions[name], remark)
    if rest := names[len(shown) :]:
        totals = [sum(side.functions[name] for name in rest) for side in (stock, patched)]
        yield _change(f"{len(rest)} more that changed", totals[0], totals[1])
    yield _change("all functions", stock.functions.total(), patched.functions.total())
    left = f"; left: {_counted(patched.calls)}" if patched.calls else ""
    yield _change("calls", len(stock.calls), len(patched.calls), _counted(stock.calls) + left)
    yield _change("other calls", len(stock.other_calls), len(patched.other_calls))


def kernel_text(report: kernel.Report, verbose: bool) -> str:
    sections = [(build.label, list(_object_rows(build, verbose))) for build in report.builds]
    for each in report.images:
        parts = {
            "text": ".text of vmlinux",
            "functions": "its functions",
            "image": each.compiler.arch.image,
        }
        rows = [_change(name, each.stock[key], each.patched[key]) for key, name in parts.items()]
        sections.append((f"{each.compiler.label}, the kernel of `schedlab kernel build`", rows))
    notes = [
        f"Bytes in {report.scope} of Linux {report.version}, stock and with the inline series.",
        "Calls are those that __schedule() can reach after the stack switch, with static keys as "
        "compiled: first to the functions that the series inlines, then to others.",
    ]
    table = tables.in_sections(["", "stock", "patched", "change", ""], "lrrrl", sections)
    return tables.blocks(table, tables.wrapped(notes, _WIDTH))


def _function_rows(build: function.Build, benchmark: str) -> Iterator[list[str]]:
    for arm, row in build.rows.items():
        time = row.times[benchmark]
        ratio = [time.speedup.factor(), time.speedup.interval()] if time.speedup else ["", ""]
        yield [f"  {arm}", format_ns(time.ns), *ratio, time.verdict or ""]


def _effect(build: function.Build, arm: Arm) -> str:
    """Of forcing it, in a few words."""
    row, choice = build.rows[arm], build.rows[Arm.CHOICE]
    parts = [f"{row.bytes - choice.bytes:+,} bytes"]
    for name, time in row.times.items():
        if time.speedup and time.verdict is not Verdict.SAME:
            parts.append(f"{time.verdict} in {name} ({time.speedup.factor()})")
    if row.times and not parts[1:]:
        parts.append(Verdict.SAME)
    if arm is Arm.ALWAYS and row.calls:
        parts.append(f"{tables.amount(row.calls, 'call')} left")
    return ", ".join(parts)


def function_conclusion(report: function.Report) -> list[str]:
    lines = []
    for build in report.builds:
        left, every = (build.rows[arm].calls for arm in (Arm.CHOICE, Arm.OUT_OF_LINE))
        if not every:
            lines.append(f"{build.compiler.label}: these objects have no direct call to inline.")
            continue
        choice = f"leaves {tables.amount(left, 'call')}" if left else "inlines every call"
        effects = f"Always inline: {_effect(build, Arm.ALWAYS)}. "
        effects += f"Out of line: {_effect(build, Arm.OUT_OF_LINE)}."
        lines.append(f"{build.compiler.label} {choice}. {effects}")
    if all(build.compiler.is_cross for build in report.builds):
        lines.append("These compilers' programs do not run here, so nothing was timed.")
    elif not report.reached:
        lines.append(f"No benchmark here reaches {report.definition.name}, so nothing was timed.")
    return lines


def function_notes(report: function.Report) -> list[str]:
    objects = dict.fromkeys(name for build in report.builds for name in build.objects)
    notes = [f"Bytes and calls are those of {', '.join(objects)}, with Kbuild's flags."]
    if report.reached:
        notes.append(
            f"Times are ns for one operation, with a warm predictor. A speedup is over 'choice', "
            f"with its {stats.CONFIDENCE:.0%} interval over {report.rounds} rounds. "
            f"{report.machine.cpu_name}; these are userspace times, not kernel speed-ups."
        )
        notes += report.machine.warnings()
    return notes


def function_text(report: function.Report) -> str:
    definition = report.definition
    title = f"{definition.name} in {', '.join(definition.texts)} of Linux {report.linux.version}"
    sizes = [
        (
            build.compiler.label,
            [
                [f"  {arm}", f"{row.bytes:,}", f"{row.own_bytes:,}", str(row.calls)]
                for arm, row in build.rows.items()
            ],
        )
        for build in report.builds
    ]
    times = [
        (
            f"{build.compiler.label}, {name} ({calls:.3g} calls an operation)",
            list(_function_rows(build, name)),
        )
        for name, calls in report.reached.items()
        for build in report.builds
        if name in build.rows[Arm.CHOICE].times
    ]
    return tables.blocks(
        tables.wrapped([title], _WIDTH),
        tables.in_sections(["", "all bytes", "its own", "calls"], "lrrr", sizes),
        tables.in_sections(["", "ns", "speedup", "interval", ""], "lrrrl", times) if times else [],
        tables.wrapped(function_notes(report), _WIDTH),
    )


def function_ending(report: function.Report) -> list[str]:
    return ["", "Conclusion", *tables.wrapped(function_conclusion(report), _WIDTH, "- ")]


def skipped_text(entry: Mapping[str, str]) -> str:
    return "\n".join(tables.wrapped([f"Skipped {entry['name']}: {entry['reason']}"], _WIDTH))
