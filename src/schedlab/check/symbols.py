# SPDX-License-Identifier: GPL-2.0-only
"""Names for the addresses in a story, from the program's debug information."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from schedlab import programs

from .builder import Program
from .explorer import Json

_ENTRY = re.compile(r"^ <(\d+)><([0-9a-f]+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)")
_ATTRIBUTE = re.compile(r"^ +<[0-9a-f]+> +DW_AT_(\w+) *: (.*)")
_ADDRESS = re.compile(r"DW_OP_addr: ([0-9a-f]+)\)")
_WORD = 8

# Members that wrap a single value, and only lengthen a name.
_WRAPPERS = re.compile(r"(\.dep_map\.owner|\.counter|\.bits\[0\])$")


@dataclass
class _Entry:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["_Entry"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attributes.get("name", "").rpartition(": ")[2]

    def number(self, attribute: str) -> int | None:
        text = self.attributes.get(attribute, "").strip("<>")
        return int(text, 0) if re.fullmatch(r"0x[0-9a-f]+|\d+", text) else None


class _DebugInfo:
    def __init__(self, program: Program) -> None:
        dump = programs.output(
            [program.compiler.tool("readelf"), "--debug-dump=info", program.path]
        )
        self.entries: dict[int, _Entry] = {}
        parents: list[_Entry] = []
        for line in dump.decode(errors="replace").splitlines():
            if found := _ATTRIBUTE.match(line):
                parents[-1].attributes[found[1]] = found[2].strip()
            elif found := _ENTRY.match(line):
                entry = self.entries[int(found[2], 16)] = _Entry(found[3])
                del parents[int(found[1]) :]
                if parents:
                    parents[-1].children.append(entry)
                parents.append(entry)

    def _follow(self, entry: _Entry, attribute: str) -> _Entry | None:
        return self.entries.get(entry.number(attribute) or -1)

    def type_of(self, entry: _Entry) -> _Entry | None:
        found = self._follow(entry, "type")
        if found and found.tag in ("typedef", "const_type", "volatile_type"):
            return self.type_of(found)
        return found

    def size_of(self, kind: _Entry | None) -> int:
        if kind is None:
            return 0
        if kind.tag != "array_type":
            return kind.number("byte_size") or _WORD
        size = self.size_of(self.type_of(kind))
        for axis in kind.children:
            size *= axis.number("count") or (axis.number("upper_bound") or 0) + 1
        return size

    def type_named(self, name: str) -> _Entry | None:
        bare = name.removeprefix("struct ")
        for entry in self.entries.values():
            if entry.name == bare and entry.tag == "structure_type" and entry.children:
                return entry
            if entry.name == name and entry.tag == "typedef":
                return self.type_of(entry)
        return None

    def variables(self) -> Iterable[tuple[int, str, _Entry | None]]:
        for entry in self.entries.values():
            found = _ADDRESS.search(entry.attributes.get("location", ""))
            if entry.tag == "variable" and found:
                declared = self._follow(entry, "specification") or entry
                yield (
                    int(found[1], 16),
                    declared.name,
                    self.type_of(entry) or self.type_of(declared),
                )

    def path(self, kind: _Entry | None, offset: int, *, to_leaf: bool) -> str:
        """The members that lead to `offset`. A pointer names the outermost thing that is there."""
        if kind is None or not (offset or to_leaf):
            return ""
        if kind.tag == "array_type":
            element = self.type_of(kind)
            index, rest = divmod(offset, self.size_of(element) or 1)
            return f"[{index}]" + self.path(element, rest, to_leaf=to_leaf)
        for member in kind.children if kind.tag in ("structure_type", "union_type") else []:
            rest, inner = (
                offset - (member.number("data_member_location") or 0),
                self.type_of(member),
            )
            if 0 <= rest < self.size_of(inner):
                name = f".{member.name}" if member.name else ""
                return name + self.path(inner, rest, to_leaf=to_leaf)
        return ""


@dataclass(frozen=True)
class _Region:
    start: int
    size: int
    name: str
    kind: _Entry | None


class Symbols:
    def __init__(self, program: Program, story: Json, nr_cpus: int) -> None:
        self._program = program
        self._info = _DebugInfo(program)
        self._regions = [*self._objects(story, nr_cpus), *self._variables(story, nr_cpus)]
        self._stacks = story["contexts"]

    def _objects(self, story: Json, nr_cpus: int) -> Iterable[_Region]:
        counts: dict[str, int] = {}
        for each in story["objects"]:
            short = each["type"].removeprefix("struct ").removesuffix("_struct").removesuffix("_t")
            counts[short] = counts.get(short, -1) + 1
            name = each["context"] if short == "task" else f"{short}{counts[short]}"
            kind = self._info.type_named(each["type"])
            for cpu in range(nr_cpus if each["percpu"] else 1):
                start = each["start"] + cpu * story["percpu_unit_bytes"]
                yield _Region(
                    start, each["size"], f"{name}[{cpu}]" if each["percpu"] else name, kind
                )

    def _variables(self, story: Json, nr_cpus: int) -> Iterable[_Region]:
        for address, name, kind in self._info.variables():
            size = self._info.size_of(kind)
            if name == "check_memory":
                continue
            yield _Region(address, size, name, kind)
            if story["percpu_template"] <= address < story["percpu_template_end"]:
                first = story["percpu_units"] + address - story["percpu_template"]
                for cpu in range(nr_cpus):
                    start = first + cpu * story["percpu_unit_bytes"]
                    yield _Region(start, size, f"{name}[{cpu}]", kind)

    def name(self, address: int, *, to_leaf: bool = True) -> str | None:
        for region in self._regions:
            if 0 <= address - region.start < region.size:
                path = self._info.path(region.kind, address - region.start, to_leaf=to_leaf)
                return _WRAPPERS.sub("", region.name + path)
        for stack in self._stacks:
            if stack["stack"] <= address < stack["stack_end"]:
                return f"{stack['context']}'s stack-{stack['stack_end'] - address}"
        return None

    def source_lines(self, return_addresses: Iterable[int]) -> dict[int, list[str]]:
        """For each, the line of the call and then the lines that it was inlined into."""
        query = "".join(f"{address - 1:x}\n" for address in set(return_addresses)).encode()
        addr2line = self._program.compiler.tool("addr2line")
        answer = programs.output([addr2line, "-ai", "-e", self._program.path], stdin=query)
        lines: dict[int, list[str]] = {}
        current: list[str] = []
        for line in answer.decode(errors="replace").splitlines():
            if line.startswith("0x"):
                current = lines[int(line, 16) + 1] = []
            else:
                current.append(str(Path(line.partition(" (")[0])))
        return lines
