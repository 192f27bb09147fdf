# SPDX-License-Identifier: GPL-2.0-only
"""Running the explorer: its scenarios, one search of one of them, and the result."""

import json
import re
import select
import subprocess
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from schedlab import programs
from schedlab.documents import Json
from schedlab.errors import CommandError

from .builder import Program
from .frames import caller, frames_of

PASS, KNOWN, FAIL, INCOMPLETE = "pass", "known", "fail", "incomplete"
EXIT_CODES = {PASS: 0, KNOWN: 0, FAIL: 1, INCOMPLETE: 3}
TIERS = ("tour", "quick", "deep")
MAX_CPUS, MAX_TASKS = 8, 12
NO_LOOP = 2**32 - 1
COVERAGE = "COVERAGE"
COUNTS = (
    *("states", "transitions", "states_at_rest", "depth", "graph_bytes", "peak_bytes"),
    *("runs", "cut_runs"),
)
# The explorer knows only the address of the access that breaks one of these.
_RULES_OF_AN_ACCESS = ("BOUNDS", "UNINITIALISED")
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Pool:
    """A budget that operations share."""

    times: int = 0
    ops: tuple[str, ...] = ()

    def text(self, idle: Collection[str]) -> str:
        ops = [name for name in self.ops if name not in idle]
        return f"any {self.times} of {', '.join(ops)}" if ops else ""


@dataclass(frozen=True)
class Scenario:
    program: Program
    name: str
    about: str
    tier: str
    model: str
    cpus: int
    tasks: int
    memory: str
    serial: bool
    budgets: dict[str, int]  # zero for no limit
    refusal: str = ""  # why the adapter cannot serve it
    generated: bool = False  # then the name is SUBSYSTEM/SIZE/STATE/CPUS-MEMORY
    spare_cpus: int = 0  # they run nothing
    opening: Pool = Pool()
    race: Pool = Pool()
    closing: Pool = Pool()
    refused_ops: dict[str, str] = field(default_factory=dict)  # with the reasons

    @property
    def subsystem(self) -> str:
        return self.name.partition("/")[0]

    @property
    def group(self) -> str:
        """The name, less a generated one's CPUs and memory model."""
        return self.name.rpartition("/")[0] if self.generated else self.name

    def is_named(self, name: str) -> bool:
        """The first parts of a generated name stand for all that begin so."""
        is_group = self.generated and "/" in name and self.name.startswith(f"{name}/")
        return is_group or name == self.name


def _pool(listed: Json) -> Pool:
    return Pool(listed["any"], tuple(listed["of"]))


def scenarios(program: Program) -> list[Scenario]:
    """Small ones first, so that a failure shows early and has a short story."""
    found = [
        Scenario(
            program=program,
            memory="weak" if each["weak"] else "sc",
            budgets={op["name"]: op["times"] for op in each["ops"]},
            generated=each["generated"],
            spare_cpus=each["spare_cpus"],
            refused_ops=each["refused_ops"],
            opening=_pool(each["opening"]),
            race=_pool(each["race"]),
            closing=_pool(each["closing"]),
            **{
                key: each[key]
                for key in ("name", "about", "tier", "model", "cpus", "tasks", "serial", "refusal")
            },
        )
        for each in json.loads(programs.output([*program.command(), "list"]))
    ]
    return sorted(found, key=lambda s: (TIERS.index(s.tier), not s.serial, s.memory, s.name))


def probes(program: Program) -> set[int]:
    """Those that the compiler kept."""
    return set(json.loads(programs.output([*program.command(), "probes"])))


@dataclass(frozen=True)
class Search:
    scenario: Scenario
    cpus: int
    tasks: int
    memory: str
    mode: str = "search"  # or random, enumerate, replay
    reduce: bool = True
    dominance: bool = True  # one of the reductions
    budgeted: bool = True
    ignored: tuple[str, ...] = ()  # invariants to search past
    strict: bool = True  # a policy rule fails, where it would give a note
    exposed: tuple[str, ...] = ()  # known bugs of Linux that the adapter is not to steer round
    seed: int = 0
    jobs: int = 1  # processes for this one search; the result does not depend on it
    steps: int = 0  # of random runs; zero for no limit
    seconds: float = 0  # zero for no limit
    megabytes: int = 1 << 30  # a Runner lowers it to what the machine has

    @staticmethod
    def of(scenario: Scenario) -> "Search":
        return Search(scenario, scenario.cpus, scenario.tasks, scenario.memory)

    def with_program(self, program: Program) -> "Search":
        return replace(self, scenario=replace(self.scenario, program=program))

    @property
    def is_phase(self) -> bool:
        """Of the random phase, which adds to an exhaustive search and promises nothing itself."""
        return self.steps > 0

    @property
    def is_deep(self) -> bool:
        return self.scenario.tier == "deep" and self.mode == "search"

    @property
    def as_written(self) -> bool:
        """A scenario promises what it covers at its own size only."""
        return (self.cpus, self.tasks) == (self.scenario.cpus, self.scenario.tasks)

    def bounds(self, imposed_limit: int = 0, idle: Collection[str] = ()) -> str:
        """`idle` are the operations that were never possible."""
        scenario = self.scenario
        budgets = {name: times or imposed_limit for name, times in scenario.budgets.items()}
        opening, race, closing = (
            pool.text(idle) if self.budgeted else ""
            for pool in (scenario.opening, scenario.race, scenario.closing)
        )
        if not self.budgeted:
            budgets = dict.fromkeys([*budgets, *scenario.race.ops], 0)
        acting = self.cpus - scenario.spare_cpus
        parts = [
            opening and f"first, one at a time, {opening}",
            race,
            ", ".join(f"{op} {times or '*'}" for op, times in budgets.items() if op not in idle),
            "one at a time" if scenario.serial else "",
            closing and f"then, one at a time, {closing}",
            f"{acting} CPUs act" if 0 < acting < self.cpus else "",
            f"ignoring {', '.join(self.ignored)}" if self.ignored else "",
        ]
        return "; ".join(filter(None, parts))

    def command(self) -> list[str]:
        flags = (self.memory == "weak", self.reduce, self.budgeted)
        numbers = (self.cpus, self.tasks, *map(int, flags), self.seconds, self.megabytes, self.seed)
        program, ignored = self.scenario.program, f",{','.join(self.ignored)},"
        rules = (ignored, str(int(self.strict)), f",{','.join(self.exposed)},")
        last = (*rules, str(int(self.dominance)), str(self.jobs), str(self.steps))
        return [*program.command(), self.mode, self.scenario.name, *map(str, numbers), *last]


@dataclass(frozen=True)
class Result:
    search: Search
    verdict: str
    invariant: str | None = None
    detail: str = ""
    raw: Json = field(default_factory=dict)

    @property
    def has_story(self) -> bool:
        return "story" in self.raw

    def count(self, key: str) -> int:
        return int(self.raw.get(key, 0))

    @property
    def _idle_ops(self) -> Collection[str]:
        is_known = self.search.scenario.generated and self.raw.get("outcome") == "finished"
        return list(self.raw.get("idle_ops", ())) if is_known else ()

    def bounds(self) -> str:
        limit = self.count("imposed_limit")
        bounds = self.search.bounds(limit, self._idle_ops)
        return bounds + ("; limited, as the states did not end" if limit else "")

    @property
    def seconds(self) -> float:
        return float(self.raw.get("seconds", 0))

    def as_json(self) -> Json:
        search = self.search
        race = search.scenario.race
        return {
            "scenario": search.scenario.name,
            "cpus": search.cpus,
            "tasks": search.tasks,
            "memory": search.memory,
            "verdict": self.verdict,
            "invariant": self.invariant,
            "detail": self.detail,
            **{key: self.count(key) for key in COUNTS},
            "seconds": self.seconds,
            "mode": search.mode,
            "bounds": self.bounds(),
            "model": search.scenario.model,
            "unreached": self.raw.get("unreached", []),
            "history_capped": self.raw.get("history_capped", False),
            "has_story": self.has_story,
            "any": race.times,
            "of": [name for name in race.ops if name not in self._idle_ops],
            "ignored": list(search.ignored),
            "exposed": list(search.exposed),
        }


def _limit(search: Search, raw: Json, key: str) -> str:
    for each in search.scenario.program.unmodelled:
        if 0 <= raw.get("unmodelled", -1) - each.start < each.size:
            return f"the code uses {each.name}, which is not modelled"
    return str(raw[key])


def _violation(search: Search, raw: Json) -> str:
    if raw["invariant"] in _RULES_OF_AN_ACCESS and (pc := raw["access_pc"]):
        return f"{caller(frames_of(search.scenario.program, [pc])[pc]).line}: {raw['detail']}"
    # A warning begins with __FILE__, in which -I. leaves its mark.
    return re.sub(r"^(\./)+", "", raw["detail"])


def _judge(search: Search, raw: Json) -> Result:
    if raw["outcome"] == "violation":
        return Result(search, FAIL, raw["invariant"], _violation(search, raw), raw)
    if search.mode == "random":
        detail = f"{raw.get('runs', 0):,} random runs with seed {search.seed} found nothing"
        if raw["outcome"] != "finished":
            detail = _limit(search, raw, "detail")
        elif raw["cut_runs"]:
            detail += f"; {raw['cut_runs']:,} were cut short: {_limit(search, raw, 'cut_by')}"
        return Result(search, PASS if search.is_phase else INCOMPLETE, None, detail, raw)
    if raw["outcome"] != "finished":
        return Result(search, INCOMPLETE, None, _limit(search, raw, "detail"), raw)
    if not raw.get("unreached"):
        return Result(search, PASS, raw=raw)
    detail = f"never reached: {', '.join(raw['unreached'])}"
    idle_ops = set(raw["unreached"]) & set(search.scenario.budgets)
    if search.as_written and (raw["needs_covers"] or idle_ops):
        return Result(search, FAIL, COVERAGE, detail, raw)
    return Result(search, PASS, None, detail, raw)


def _steps_as_text(steps: Sequence[Json], loop_start: int | None) -> bytes:
    lines = [str(NO_LOOP if loop_start is None else loop_start)]
    for step in steps:
        numbers = [step[key] for key in ("cpu", "arg", "length", "visible_at")]
        numbers += [len(step["choices"]), *step["choices"]]
        lines.append(" ".join([*map(str, numbers), step["action"]]))
    return "".join(f"{line}\n" for line in lines).encode()


def run(
    search: Search,
    steps: Sequence[Json] = (),
    loop_start: int | None = None,
    progress: Callable[[int, int], None] = lambda states, transitions: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Result:
    """`progress` hears twice a second. However this ends, the explorer has ended too."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(_steps_as_text(steps, loop_start))
        stdin.seek(0)
        messages = b""
        with programs.started(
            search.command(), bufsize=0, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE
        ) as process:
            assert process.stderr
            while not cancelled():
                if not select.select([process.stderr], [], [], _POLL_SECONDS)[0]:
                    continue
                line = process.stderr.readline()
                if not line:
                    break
                if line.startswith(b"progress "):
                    progress(*map(int, line.split()[1:]))
                else:
                    messages += line
            else:
                process.kill()
        if process.returncode < 0:
            detail = f"the search was ended by signal {-process.returncode}"
            return Result(search, INCOMPLETE, None, detail)
        if process.returncode:
            problem = f"the search of {search.scenario.name} failed"
            raise CommandError(problem, messages.decode(errors="replace"))
        stdout.seek(0)
        return _judge(search, json.loads(stdout.read().decode(errors="replace")))
