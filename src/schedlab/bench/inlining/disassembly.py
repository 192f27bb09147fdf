# SPDX-License-Identifier: GPL-2.0-only
"""An object file's functions, and the calls that can be reached from a place in one of them."""

import enum
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from schedlab import programs
from schedlab.bench.compilers import Compiler
from schedlab.errors import CommandError

INDIRECT = "(indirect)"

Place = tuple[str, int]  # a section, and an offset in it


class Flow(enum.Enum):
    NEXT = enum.auto()
    CALL = enum.auto()
    JUMP = enum.auto()
    BRANCH = enum.auto()  # a jump that may not be taken
    END = enum.auto()


_CONDITION = "(?:eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)"
_FLOWS = {
    "x86_64": {
        Flow.CALL: r"callq? ",
        Flow.JUMP: r"jmpq? ",
        Flow.BRANCH: r"j\w+ ",
        Flow.END: r"(?:retq?|ud2|int3)\b",
    },
    "arm64": {
        Flow.CALL: r"(?:bl|blr\w*) ",
        Flow.JUMP: r"(?:b|br) ",
        Flow.BRANCH: r"(?:b\.\w+|[ct]bn?z) ",
        Flow.END: r"(?:ret\w*|brk)\b",
    },
    "arm": {
        Flow.CALL: rf"blx?{_CONDITION}? ",
        Flow.END: r"bx lr|udf|\.word|(?:pop|ldm(?:ia|fd)?)(?:\.w)? .*pc\}|ldr(?:\.w)? pc,",
        Flow.JUMP: r"(?:b(?:\.[nw])?|bx) ",
        Flow.BRANCH: rf"(?:b{_CONDITION}(?:\.[nw])?|cbn?z) ",
    },
}
_X86_PREFIXES = re.compile(r"^(?:(?:cs|ds|bnd|notrack|repz?) )+")
# What follows a call to one of these belongs to some other path.
_NO_RETURN = {"__stack_chk_fail", "panic", "abort"}

_SECTION = re.compile(r"Disassembly of section (\S+):")
_INSTRUCTION = re.compile(r" *([0-9a-f]+):\t(.*)")
_RELOCATION = re.compile(r"\t+ *[0-9a-f]+: R_\w+\t(\S+?)([+-]0x[0-9a-f]+)?")
_TARGET = re.compile(r"[^*#]*?(?:#\w+, )?\b([0-9a-f]+) <")


@dataclass
class _Instruction:
    flow: Flow
    target: Place | str = INDIRECT  # a name is that of a function in another file
    following: Place | None = None


@dataclass(frozen=True)
class Function:
    name: str
    start: Place
    size: int


def source_name(symbol: str) -> str:
    """Without the .isra.0, .part.0 or .cold of a piece or a variant that the compiler made."""
    return symbol.partition(".")[0]


def sizes(functions: Iterable[Function]) -> Counter[str]:
    total: Counter[str] = Counter()
    for function in functions:
        total[source_name(function.name)] += function.size
    return total


def functions_in(path: Path) -> list[Function]:
    with path.open("rb") as file:
        elf = ELFFile(file)
        sections = [section.name for section in elf.iter_sections()]
        # The address of a Thumb function has its lowest bit set.
        mask = ~1 if elf["e_machine"] == "EM_ARM" else ~0
        return [
            Function(
                each.name, (sections[each["st_shndx"]], each["st_value"] & mask), each["st_size"]
            )
            for each in elf.get_section_by_name(".symtab").iter_symbols()
            if each["st_info"]["type"] == "STT_FUNC"
            and isinstance(each["st_shndx"], int)
            and not each.name.startswith("__pfx_")
        ]


def section_size(path: Path, name: str) -> int:
    with path.open("rb") as file:
        return int(ELFFile(file).get_section_by_name(name)["sh_size"])


class Code:
    """`listing` is the output of objdump -drz --no-show-raw-insn."""

    def __init__(self, functions: Iterable[Function], listing: str, arch: str) -> None:
        self.functions = {function.name: function for function in functions}
        self._instructions: dict[Place, _Instruction] = {}
        self._arch = arch
        self._parse(listing)
        self._starting_at = {function.start: function for function in self.functions.values()}

    @staticmethod
    def read(compiler: Compiler, path: Path) -> "Code":
        command = [compiler.tool("objdump"), "-drz", "--no-show-raw-insn", str(path)]
        listing = programs.output(command, env=os.environ | {"LC_ALL": "C"})
        return Code(functions_in(path), listing.decode(errors="replace"), compiler.arch.name)

    def _parse(self, listing: str) -> None:
        section, last = "", None
        for line in listing.splitlines():
            if match := _INSTRUCTION.fullmatch(line):
                place = (section, int(match[1], 16))
                if last:
                    last.following = place
                last = self._instructions[place] = self._decode(section, match[2])
            elif last and (match := _RELOCATION.fullmatch(line)):
                self._relocate(last, match[1], int(match[2] or "0", 16))
            elif match := _SECTION.fullmatch(line):
                section, last = match[1], None

    def _decode(self, section: str, text: str) -> _Instruction:
        text = _X86_PREFIXES.sub("", " ".join(text.split()))
        for flow, pattern in _FLOWS[self._arch].items():
            if re.match(pattern, text):
                target = _TARGET.match(text)
                return _Instruction(flow, (section, int(target[1], 16)) if target else INDIRECT)
        return _Instruction(Flow.NEXT)

    def _relocate(self, instruction: _Instruction, symbol: str, addend: int) -> None:
        if isinstance(instruction.target, str):
            return
        if symbol == "__x86_return_thunk":
            instruction.flow = Flow.END if instruction.flow is Flow.JUMP else Flow.NEXT
        elif symbol.startswith("__x86_indirect_thunk"):
            instruction.target = INDIRECT
        elif symbol.startswith("."):
            # x86 counts from the end of the four bytes that the relocation fills.
            instruction.target = (symbol, addend + (4 if self._arch == "x86_64" else 0))
        else:
            instruction.target = (
                self.functions[symbol].start if symbol in self.functions else symbol
            )

    def _callee(self, instruction: _Instruction) -> str | None:
        """A jump to the start of a function is a tail call."""
        if instruction.flow in (Flow.NEXT, Flow.END):
            return None
        if isinstance(instruction.target, str):
            return instruction.target
        function = self._starting_at.get(instruction.target)
        return function.name if function and ".cold" not in function.name else None

    def start_of(self, name: str) -> list[Place]:
        if name not in self.functions:
            raise CommandError(f"the object has no function {name}")
        return [self.functions[name].start]

    def after_call(self, caller: str, callee: str) -> list[Place]:
        """Where `callee` returns to in `caller`."""
        [(section, start)] = self.start_of(caller)
        offsets = range(start, start + self.functions[caller].size)
        body = (self._instructions.get((section, offset)) for offset in offsets)
        found = [i.following for i in body if i and i.following and self._callee(i) == callee]
        if not found:
            raise CommandError(f"{caller} does not call {callee} in the disassembly")
        return found

    def calls(self, starts: Iterable[Place], enter: Callable[[str], bool]) -> list[str]:
        """The callee of each call on any way from `starts`, also within those to `enter`."""
        pending, seen, found = list(starts), set(), []
        while pending:
            place = pending.pop()
            if place in seen or place not in self._instructions:
                continue
            seen.add(place)
            instruction = self._instructions[place]
            callee = self._callee(instruction)
            if callee:
                found.append(callee)
                if callee in self.functions and enter(callee):
                    pending.append(self.functions[callee].start)
            elif instruction.flow in (Flow.JUMP, Flow.BRANCH):
                assert isinstance(instruction.target, tuple)
                pending.append(instruction.target)
            goes_on = instruction.flow not in (Flow.JUMP, Flow.END) and callee not in _NO_RETURN
            if goes_on and instruction.following:
                pending.append(instruction.following)
        return sorted(found)
