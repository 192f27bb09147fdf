# SPDX-License-Identifier: GPL-2.0-only
"""The file that `check` saves for a failure, and that `--replay` reads."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from schedlab_support import files
from schedlab_support.errors import BadInput

from .explorer import MAX_CPUS, MAX_TASKS, Json, Result
from .story import Row

FORMAT_VERSION = 1
KIND = "schedlab counterexample"
MAX_BYTES = 32 << 20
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

    @staticmethod
    def of(result: Result, story: list[Row], patch: str | None) -> "Counterexample":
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
            patch=patch,
            steps=result.raw["steps"],
            loop_start=result.raw.get("loop_start"),
            story=story,
        )

    def save(self, path: Path) -> None:
        document = {"format_version": FORMAT_VERSION, "kind": KIND, **asdict(self)}
        content = files.Content(json.dumps(document, indent=1).encode() + b"\n")
        files.write(path.parent, {path.name: content})


def unused_name(scenario: str) -> Path:
    """In the working directory. An earlier counterexample is never overwritten."""
    stem = scenario.replace("/", "-")
    number = 1
    while (
        path := Path(f"{stem}{f'-{number}' if number > 1 else ''}.counterexample.json")
    ).exists():
        number += 1
    return path


class _Fields:
    def __init__(self, where: str, document: Any) -> None:
        if not isinstance(document, dict):
            raise BadInput(f"{where}: expected a JSON object")
        self.where, self.document = where, document

    def _get(self, key: str, kind: type, expected: str) -> Any:
        value = self.document.get(key)
        if type(value) is not kind:
            raise self.wrong(key, expected)
        return value

    def wrong(self, key: str, expected: str) -> BadInput:
        return BadInput(f'{self.where}: "{key}" must be {expected}')

    def has(self, key: str) -> bool:
        return self.document.get(key) is not None

    def text(self, key: str) -> str:
        return str(self._get(key, str, "a string"))

    def line(self, key: str) -> str:
        if not self.text(key).isprintable():
            raise self.wrong(key, "one line of printable text")
        return self.text(key)

    def one_of(self, key: str, *allowed: str) -> str:
        if self.text(key) not in allowed:
            raise self.wrong(key, " or ".join(allowed))
        return self.text(key)

    def flag(self, key: str) -> bool:
        return bool(self._get(key, bool, "true or false"))

    def number(self, key: str, low: int, high: int) -> int:
        expected = f"a whole number from {low} to {high}"
        value = int(self._get(key, int, expected))
        if not low <= value <= high:
            raise self.wrong(key, expected)
        return value

    def items(self, key: str) -> list[Any]:
        return list(self._get(key, list, "a list"))

    def names(self, key: str) -> tuple[str, ...]:
        if not all(isinstance(name, str) and name.isprintable() for name in self.items(key)):
            raise self.wrong(key, "a list of names")
        return tuple(self.items(key))

    def objects(self, key: str) -> list["_Fields"]:
        return [
            _Fields(f"{self.where}: {key}[{i}]", each) for i, each in enumerate(self.items(key))
        ]


def _step(fields: _Fields, nr_cpus: int) -> Json:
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


def _row(fields: _Fields, nr_cpus: int) -> Row:
    cpu = fields.number("cpu", 0, nr_cpus - 1) if fields.has("cpu") else None
    return Row(cpu, fields.line("text"), fields.line("source"), fields.flag("detail"))


def _read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise BadInput(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB")
        return json.loads(data)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise BadInput(f"{path}: not a counterexample: it is not plain JSON text") from None


def load(path: Path) -> Counterexample:
    fields = _Fields(str(path), _read(path))
    if fields.document.get("kind") != KIND:
        raise BadInput(f"{path}: not a counterexample", "A failing `schedlab check` saves one.")
    version = fields.number("format_version", 1, 2**31)
    if version > FORMAT_VERSION:
        raise BadInput(
            f"{path}: has format version {version}, and this schedlab reads up to {FORMAT_VERSION}",
            "Use the newer schedlab that wrote it.",
        )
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
    )
