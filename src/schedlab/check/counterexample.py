# SPDX-License-Identifier: GPL-2.0-only
"""The file that `check` saves for a failure, and that `--replay` reads."""

import json
from dataclasses import asdict, dataclass
from dataclasses import fields as dataclass_fields
from pathlib import Path

from schedlab.documents import Fields, Json
from schedlab.errors import BadInput
from schedlab.linux.tree import Choice, Linux
from schedlab.patches import Patch

from .explorer import MAX_CPUS, MAX_TASKS, Result
from .story import Row, tell

FORMAT_VERSION = 1
KIND = "schedlab counterexample"
MAX_CHOICES = 8


@dataclass(frozen=True)
class Counterexample:
    scenario: str
    cpus: int
    tasks: int
    memory: str
    budgeted: bool
    ignored: tuple[str, ...]
    invariant: str
    detail: str
    compiler: str
    compiler_version: str
    optimisation: str
    source_digest: str
    patch: str | None  # its text, so that the file replays by itself
    steps: list[Json]
    loop_start: int | None
    story: list[Row]  # so that it can still be read once the sources have moved on
    # A file has these only if they differ.
    strict: bool = True
    exposed: tuple[str, ...] = ()
    linux: Choice | None = None

    @staticmethod
    def of(result: Result, patch: Patch | None, linux: Linux | None = None) -> "Counterexample":
        search, program = result.search, result.search.scenario.program
        return Counterexample(
            scenario=search.scenario.name,
            cpus=search.cpus,
            tasks=search.tasks,
            memory=search.memory,
            budgeted=search.budgeted,
            ignored=search.ignored,
            invariant=result.invariant or "",
            detail=result.detail,
            compiler=program.compiler.command,
            compiler_version=program.compiler.version,
            optimisation=program.compiler.optimisation,
            source_digest=program.source_digest,
            patch=patch.text if patch else None,
            steps=result.raw["steps"],
            loop_start=result.raw.get("loop_start"),
            story=tell(result),
            strict=search.strict,
            exposed=search.exposed,
            linux=linux.choice if linux else None,
        )

    def as_json(self) -> Json:
        document = {"format_version": FORMAT_VERSION, "kind": KIND, **asdict(self)}
        for each in dataclass_fields(self):
            if getattr(self, each.name) == each.default:
                del document[each.name]
        return document

    def as_text(self) -> str:
        return json.dumps(self.as_json(), indent=1) + "\n"


def _step(fields: Fields, nr_cpus: int) -> Json:
    choices = fields.items("choices")
    if len(choices) > MAX_CHOICES or not all(type(c) is int and 0 <= c < 256 for c in choices):
        raise fields.wrong("choices", f"up to {MAX_CHOICES} numbers below 256")
    if not 0 < len(fields.line("action").strip().encode()) < 128:
        raise fields.wrong("action", "the name of an operation")
    return {
        "cpu": fields.number("cpu", 0, nr_cpus - 1),
        "action": fields.line("action"),
        "arg": fields.number("arg", 0, 255),
        "length": fields.number("length", 0, 2**31),
        "visible_at": fields.number("visible_at", 0, 2**31),
        "choices": choices,
    }


def _row(fields: Fields, nr_cpus: int) -> Row:
    cpu = fields.number("cpu", 0, nr_cpus - 1) if fields.has("cpu") else None
    return Row(cpu, fields.line("text"), fields.line("source"), fields.flag("detail"))


def choice(fields: Fields) -> Choice:
    keys = [each.name for each in dataclass_fields(Choice)]
    return Choice(**{key: fields.text(key) for key in keys if fields.has(key)})


def load(path: Path) -> Counterexample:
    return from_fields(Fields.read(path))


def from_fields(fields: Fields) -> Counterexample:
    if fields.document.get("kind") != KIND:
        raise BadInput(
            f"{fields.where}: not a counterexample", "A failing `schedlab check` saves one."
        )
    fields.require_version(FORMAT_VERSION)
    cpus = fields.number("cpus", 1, MAX_CPUS)
    steps = [_step(each, cpus) for each in fields.objects("steps")]
    loop_start = fields.number("loop_start", 0, len(steps)) if fields.has("loop_start") else None
    return Counterexample(
        scenario=fields.line("scenario"),
        cpus=cpus,
        tasks=fields.number("tasks", 1, MAX_TASKS),
        memory=fields.one_of("memory", "sc", "weak"),
        budgeted=fields.flag("budgeted"),
        ignored=fields.names("ignored"),
        invariant=fields.line("invariant"),
        detail=fields.line("detail"),
        compiler=fields.line("compiler"),
        compiler_version=fields.line("compiler_version"),
        optimisation=fields.one_of("optimisation", "-O0", "-O1"),
        source_digest=fields.line("source_digest"),
        patch=fields.text("patch") if fields.has("patch") else None,
        steps=steps,
        loop_start=loop_start,
        story=[_row(each, cpus) for each in fields.objects("story")],
        strict=fields.flag("strict") if fields.has("strict") else True,
        exposed=fields.names("exposed") if fields.has("exposed") else (),
        linux=choice(fields.object("linux")) if fields.has("linux") else None,
    )
