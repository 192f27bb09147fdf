# SPDX-License-Identifier: GPL-2.0-only
"""Names for the addresses in a story, from the program's debug information.

pyelftools is slow, so only the entries that a story needs are read, through -gpubnames' index.
"""

import functools
import io
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from elftools.dwarf.die import DIE
from elftools.elf.elffile import ELFFile

from schedlab.documents import Json

from .builder import Program

_WORD = 8
_ALIASES = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type")
_RECORDS = ("DW_TAG_structure_type", "DW_TAG_union_type")
_ARRAY = "DW_TAG_array_type"
_NO_STORY: Json = {"objects": [], "contexts": [], "percpu_template": 0, "percpu_template_end": 0}

# Members that wrap a single value, and only lengthen a name.
_WRAPPERS = re.compile(
    r"(\.dep_map\.owner|(\.rlock)?\.raw_lock\.val\.counter|(?<=mutex)\.owner\.counter|\.counter"
    r"|\.bits\[0\])$"
)


def _number(entry: DIE, name: str) -> int:
    attribute = entry.attributes.get(f"DW_AT_{name}")
    return attribute.value if attribute and isinstance(attribute.value, int) else 0


def _type_of(entry: DIE) -> DIE | None:
    if "DW_AT_type" in entry.attributes:
        found = entry.get_DIE_from_attribute("DW_AT_type")
        return _type_of(found) if found.tag in _ALIASES else found
    if "DW_AT_specification" in entry.attributes:
        return _type_of(entry.get_DIE_from_attribute("DW_AT_specification"))
    return None


def _size_of(kind: DIE | None) -> int:
    if kind is None:
        return 0
    if kind.tag != _ARRAY:
        return _number(kind, "byte_size") or _WORD
    axes = (_number(a, "count") or _number(a, "upper_bound") + 1 for a in kind.iter_children())
    return _size_of(_type_of(kind)) * math.prod(axes)


@functools.cache
def _members(kind: DIE | None, offset: int, *, to_leaf: bool) -> str:
    """Those that lead to `offset`. A pointer names the outermost thing that is there."""
    if kind is None or not (offset or to_leaf):
        return ""
    if kind.tag == _ARRAY:
        element = _type_of(kind)
        index, rest = divmod(offset, _size_of(element) or 1)
        return f"[{index}]" + _members(element, rest, to_leaf=to_leaf)
    for member in kind.iter_children() if kind.tag in _RECORDS else []:
        rest = offset - _number(member, "data_member_location")
        if 0 <= rest < _size_of(_type_of(member)):
            name = member.attributes.get("DW_AT_name")
            step = f".{name.value.decode()}" if name else ""
            return step + _members(_type_of(member), rest, to_leaf=to_leaf)
    return ""


def _trailing_mask(index: int, mm: DIE | None) -> str:
    """Linux puts these behind an mm, a word each. They are named as their accessors are."""
    members = (_members(mm, at, to_leaf=True) for at in range(0, _size_of(mm), _WORD // 2))
    has_allowed = any("nr_cpus_allowed" in name for name in members)
    masks = ["cpumask", *(["cpus_allowed"] if has_allowed else []), "cidmask"]
    return f".{masks[index]}" if index < len(masks) else f".masks[{index}]"


@dataclass(frozen=True)
class _Region:
    start: int
    size: int
    name: str
    declared_as: str  # a type's name, or a variable's
    variable_at: int = 0  # for a variable, the address of its symbol


class Symbols:
    def __init__(self, program: Program, story: Json = _NO_STORY, nr_cpus: int = 0) -> None:
        self._elf = ELFFile(io.BytesIO(program.path.read_bytes()))
        self._dwarf = self._elf.get_dwarf_info()
        self._types, self._names = self._dwarf.get_pubtypes(), self._dwarf.get_pubnames()
        self._functions: dict[int, str] = {}
        self._regions = [*self._objects(story, nr_cpus), *self._variables(story, nr_cpus)]
        self._stacks = story["contexts"]

    def _objects(self, story: Json, nr_cpus: int) -> Iterable[_Region]:
        counts: dict[str, int] = {}
        for each in story["objects"]:
            kind = each["type"].removeprefix("struct ")
            short = kind.removesuffix("_struct").removesuffix("_t")
            counts[short] = counts.get(short, -1) + 1
            name = each["context"] if short == "task" else f"{short}{counts[short]}"
            for cpu in range(nr_cpus if each["percpu"] else 1):
                start = each["start"] + cpu * story["percpu_unit_bytes"]
                yield _Region(
                    start, each["size"], f"{name}[{cpu}]" if each["percpu"] else name, kind
                )

    def _variables(self, story: Json, nr_cpus: int) -> Iterable[_Region]:
        # These are the explorer's own, and so large that many a number would point into them.
        explorers = self._elf.get_section_index(".bss")
        for symbol in self._elf.get_section_by_name(".symtab").iter_symbols():
            if symbol["st_info"]["type"] == "STT_FUNC" and symbol["st_value"]:
                self._functions[symbol["st_value"]] = symbol.name
            is_ours = symbol["st_shndx"] == explorers or symbol.name == "check_memory"
            if symbol["st_info"]["type"] != "STT_OBJECT" or is_ours:
                continue
            # A static in a function is NAME.NUMBER to gcc, and FUNCTION.NAME to clang.
            name = re.sub(r"\.\d+$", "", symbol.name).rpartition(".")[2]
            address, size = symbol["st_value"], symbol["st_size"]
            yield _Region(address, size, name, name, address)
            if story["percpu_template"] <= address < story["percpu_template_end"]:
                first = story["percpu_units"] + address - story["percpu_template"]
                for cpu in range(nr_cpus):
                    start = first + cpu * story["percpu_unit_bytes"]
                    yield _Region(start, size, f"{name}[{cpu}]", name, address)

    def _type(self, region: _Region) -> DIE | None:
        listed = (self._names if region.variable_at else self._types).get(region.declared_as)
        if listed is None:
            return None
        entry = self._dwarf.get_DIE_from_lut_entry(listed)
        if not region.variable_at:
            return _type_of(entry) if entry.tag in _ALIASES else entry
        # The index has room for only one of the statics that share a name.
        return _type_of(entry) if _size_of(_type_of(entry)) == region.size else None

    def _inside(self, region: _Region, offset: int, *, to_leaf: bool = True) -> str:
        kind = self._type(region)
        if kind is None and offset:
            return f"{region.name}+{offset}"
        path = _members(kind, offset, to_leaf=to_leaf)
        if region.declared_as == "mm_struct" and offset >= _size_of(kind):
            path = _trailing_mask((offset - _size_of(kind)) // _WORD, kind)
        return _WRAPPERS.sub("", region.name + path)

    def function_at(self, address: int) -> str | None:
        return self._functions.get(address)

    def name(self, address: int, *, to_leaf: bool = True) -> str | None:
        for region in self._regions:
            if 0 <= (offset := address - region.start) < region.size:
                return self._inside(region, offset, to_leaf=to_leaf)
        for stack in self._stacks:
            if stack["stack"] <= address < stack["stack_end"]:
                return f"{stack['context']}'s stack-{stack['stack_end'] - address}"
        return None

    def field(self, kind: str, offset: int) -> str:
        """As name(), for any object of that type. Without a type, `offset` is an address."""
        kind = kind.removeprefix("struct ")
        name = self._inside(_Region(0, 0, kind, kind), offset) if kind else self.name(offset)
        return re.sub(r"\[\d+\]", "[]", name or "a variable on a stack")
