# SPDX-License-Identifier: GPL-2.0-only
"""The options of `schedlab sim`. What their values may be depends on the engine and the input."""

import argparse
import re

from schedlab import options, tables
from schedlab.documents import Json
from schedlab.errors import BadInput

from .arguments import Parser, items, number

DEFAULT_CPUS, DEFAULT_SEED = 8, 1
NS_PER_SECOND = 10**9

_EXAMPLES = (
    "schedlab sim trace.txt.zst --verify",
    "schedlab sim trace.dat --comm nginx --from +0.5",
    "schedlab sim --workload hackbench --cpus 112 --without lazy-rearm",
    "schedlab sim --workload pools --html pools.html",
    "schedlab sim --workload munmap --patch my.diff",
    "schedlab sim rt-app.json --sweep cpus=8,64,512 --csv sweep.csv",
)
_USAGE = "%(prog)s [OPTION...] FILE\n       %(prog)s [OPTION...] --workload NAME"
_ABOUT = """\
Replays a trace or a workload through Linux 6.12's code and the new code, and
counts what each does. FILE is a trace or rt-app's JSON, packed or not; - is stdin."""
_GENERATED = "--workload and rt-app files"


def new_parser() -> Parser:
    parser = Parser("sim", _EXAMPLES, _USAGE, _ABOUT)

    def flag(name: str, help: str) -> None:
        parser.add_argument(name, action="store_true", help=help)

    def value(name: str, metavar: str, help: str) -> None:
        parser.add_argument(name, metavar=metavar, help=help)

    def repeated(name: str, metavar: str, help: str) -> None:
        parser.add_argument(name, action="append", default=[], metavar=metavar, help=help)

    value("--workload", "NAME", "generate the input")
    value("--cpus", "N", f"a workload's CPUs, by default {DEFAULT_CPUS}; or override a trace's")
    value("--seed", "S", f"a workload's seed, by default {DEFAULT_SEED}")
    flag("--strict", "make a line that cannot be read an error")
    repeated("--pid", "ID,ID", "count only these threads or processes of a trace")
    repeated("--comm", "NAME", "count the tasks of this name; may be repeated")
    value("--from", "T", "count from this timestamp; +T is from the start")
    value("--to", "T", "count up to this timestamp")
    repeated("--assume", "NAME", "vouch for what a trace does not say; may be repeated")
    value("--duration", "S", "end an rt-app workload after S seconds")
    repeated("--sweep", "cpus=N,N", "run a workload once for each number of CPUs")
    repeated("--without", "LIST", "switch mechanisms of the new code off; may be repeated")
    flag("--verify", "check the invariants throughout; exit 1 on a violation")
    options.add_patch(parser)
    options.add_against(parser)
    value("--cc", "COMPILER", "build the machines with this compiler")
    value("--html", "FILE", "write a page with the counts, the savings and timelines")
    value("--perfetto", "FILE", "write a timeline for ui.perfetto.dev")
    value("--csv", "FILE", "write all the counts, a line for each run; - is stdout")
    return parser


def list_choices(about: Json) -> str:
    """The end of the help."""
    limits = about["limits"]
    parts = [
        f"A workload has up to {limits['workload_cpus']} CPUs, a trace {limits['trace_cpus']}."
    ]
    for title, key in (
        ("Workloads:", "workloads"),
        ("Premises, for --assume, separated by commas:", "premises"),
        ("Mechanisms, for --without, separated by commas:", "mechanisms"),
    ):
        rows = [[f"  {name}", each["help"]] for name, each in about[key].items()]
        parts.append("\n".join([title, *tables.aligned(rows, "ll")]))
    return "\n\n".join(parts)


def _time(option: str, text: str | None) -> Json | None:
    """Not through a float, which would lose nanoseconds."""
    if text is None:
        return None
    if found := re.fullmatch(r"(\+?)(?=\.?\d)(\d{0,30})(?:\.(\d{0,9}))?", text, re.ASCII):
        ns = int(found[2] + (found[3] or "").ljust(9, "0"))
        if ns < 2**63:
            return {"relative": bool(found[1]), "ns": ns}
    raise BadInput(
        f"{option} takes seconds, not '{text}'",
        "Give a timestamp such as 1212.465, or +0.5 to count from the start.",
    )


def _filter(given: argparse.Namespace, limits: Json) -> Json | None:
    pids = [number("--pid", text, 1, limits["task_id"]) for text in items(given.pid)]
    for option, values in ("--pid", pids), ("--comm", given.comm):
        if len(values) > limits["chosen_tasks"]:
            raise BadInput(f"{option} takes at most {limits['chosen_tasks']} values")
    start, end = _time("--from", getattr(given, "from")), _time("--to", given.to)
    if start and end and start["relative"] == end["relative"] and start["ns"] > end["ns"]:
        raise BadInput("--from is later than --to")
    chosen = {"pids": pids, "comms": given.comm, "from": start, "to": end}
    return chosen if any(chosen.values()) else None


def _sweep(texts: list[str], most_cpus: int) -> list[int]:
    sizes: list[int] = []
    for text in texts:
        if not text.startswith("cpus="):
            raise BadInput(
                f"--sweep takes cpus=LIST, not '{text}'", "For example: --sweep cpus=8,64,512"
            )
        for item in items([text.removeprefix("cpus=")]):
            cpus = number("--sweep cpus", item, 1, most_cpus)
            if cpus in sizes:
                raise BadInput(f"--sweep has cpus={cpus} twice")
            sizes.append(cpus)
    return sizes


def _chosen(kind: str, lists: list[str], names: Json) -> list[str]:
    """Each once, in the engine's order."""
    wanted = [options.choice(kind, name, names) for name in items(lists)]
    return [name for name in names if name in wanted]


def _path(given: argparse.Namespace) -> str | None:
    hint = "Give one FILE, - for stdin, or --workload NAME."
    room = 0 if given.workload else 1
    if len(given.operands) < room:
        raise BadInput("sim needs an input", hint)
    if len(given.operands) > room:
        raise BadInput(f"'{given.operands[room]}' is one input too many", hint)
    return given.operands[0] if room else None


class Settings:
    """What is asked for, checked. `sizes` is complete once it has been fitted to the input."""

    def __init__(self, given: argparse.Namespace, about: Json) -> None:
        self._given, self._limits = given, about["limits"]
        self.workload: str | None = given.workload
        if self.workload is not None:
            options.choice("workload", self.workload, about["workloads"])
        self.without = _chosen("mechanism", given.without, about["mechanisms"])
        self.premises = _chosen("premise", given.assume, about["premises"])
        self.filter = _filter(given, self._limits)
        self.sizes = _sweep(given.sweep, self._limits["workload_cpus"])
        self.seed, self.duration_ns = DEFAULT_SEED, 0
        if given.duration is not None:
            seconds = number("--duration", given.duration, 1, self._limits["seconds"])
            self.duration_ns = seconds * NS_PER_SECOND
        self.verify: bool = given.verify
        self.strict: bool = given.strict
        self.run_times: bool = given.json
        self.path = _path(given)

        if given.sweep and given.cpus is not None:
            raise BadInput("--sweep and --cpus both set the CPUs", "Leave out one of them.")
        if given.sweep and (given.html is not None or given.perfetto is not None):
            raise BadInput(
                "--html and --perfetto draw one run, not a sweep",
                "Choose one size with --cpus, or save the sweep with --csv.",
            )

    def fit_to_input(self, rt_app: Json | None) -> None:
        if self.workload or rt_app:
            self._fit_to_workload(max(DEFAULT_CPUS, rt_app["cpus_named"] if rt_app else 0))
        else:
            self._fit_to_trace()
        if self.duration_ns and not rt_app:
            raise BadInput("--duration is only for rt-app files")

    def _cpus(self, default: int, limit: str) -> int:
        text = self._given.cpus
        return default if text is None else number("--cpus", text, 1, self._limits[limit])

    def _fit_to_workload(self, default_cpus: int) -> None:
        if self.filter:
            raise BadInput("--pid, --comm, --from and --to are only for traces")
        if self.premises:
            raise BadInput("--assume is only for traces")
        self.sizes = self.sizes or [self._cpus(default_cpus, "workload_cpus")]
        if self._given.seed is not None:
            self.seed = number("--seed", self._given.seed, 0, 2**64 - 1)

    def _fit_to_trace(self) -> None:
        if self._given.seed is not None:
            raise BadInput(f"--seed is only for {_GENERATED}")
        if self.sizes:
            raise BadInput(
                f"--sweep is only for {_GENERATED}",
                "A trace has its schedule, and with it its CPUs.",
            )
        self.sizes = [self._cpus(0, "trace_cpus")]
