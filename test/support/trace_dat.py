# SPDX-License-Identifier: GPL-2.0-only
"""Writes version 6 trace.dat files, as trace-cmd.dat.v6(5) describes them, for any machine."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

PAGE_SIZE = 4096

_TIME_EXTEND = 30
_DELTA_BITS = 27
_MAX_SHORT_RECORD = 112
_MISSED_EVENTS_STORED = 3 << 30
_OPTION_BUFFER = 3

Value = int | bytes

COMMON = (
    "unsigned short common_type",
    "unsigned char common_flags",
    "unsigned char common_preempt_count",
    "int common_pid",
)
FORMATS: Mapping[str, Sequence[str]] = {
    "sched_switch": (
        *("char prev_comm[16]", "int prev_pid", "int prev_prio", "long prev_state"),
        *("char next_comm[16]", "int next_pid", "int next_prio"),
    ),
    "sched_wakeup": ("char comm[16]", "int pid", "int prio", "int target_cpu"),
    "sched_process_exec": ("__data_loc char[] filename", "int pid", "int old_pid"),
    "hrtimer_start": ("void * hrtimer", "void * function", "s64 expires", "s64 softexpires"),
    "hrtimer_cancel": ("void * hrtimer",),
    "tlb_flush": ("int reason", "unsigned long pages"),
    "ipi_send_cpumask": ("__data_loc cpumask_t cpumask", "void * callsite", "void * callback"),
    "cpu_idle": ("int state", "int cpu_id"),
}


@dataclass
class _Cpu:
    pages: bytearray = field(default_factory=bytearray)
    records: bytearray = field(default_factory=bytearray)
    page_time: int = 0
    time: int = 0
    missed: int = 0


class TraceDat:
    """Add each CPU's events in order of time, then take `as_bytes()`."""

    def __init__(self, cpus: int, symbols: Mapping[int, str], order: str = "<", long: int = 8):
        self._cpus, self._symbols, self._order, self._long = cpus, symbols, order, long
        self._buffers: dict[str, list[_Cpu]] = {"": [_Cpu() for _ in range(cpus)]}
        self._layouts = {
            name: (number, struct.Struct(order + "".join(map(self._code, (*COMMON, *fields)))))
            for number, (name, fields) in enumerate(FORMATS.items(), 100)
        }
        self._word = struct.Struct(order + "I")

    def _code(self, declaration: str) -> str:
        if declaration.endswith("[16]"):
            return "16s"
        if declaration.startswith("__data_loc"):
            return "I"
        long = "q" if self._long == 8 else "i"
        codes = {"unsigned short": "H", "unsigned char": "B", "int": "i", "s64": "q"}
        codes |= {"long": long, "unsigned long": long, "void *": long.upper()}
        return codes[declaration.rpartition(" ")[0]]

    def _pack(self, codes: str, *values: int) -> bytes:
        return struct.pack(self._order + codes, *values)

    def _record_header(self, kind: int, delta: int) -> bytes:
        return self._word.pack(delta << 5 | kind if self._order == "<" else kind << 27 | delta)

    def _close_page(self, cpu: _Cpu) -> None:
        if not cpu.records:
            return
        long = "Q" if self._long == 8 else "I"
        commit = len(cpu.records) | (_MISSED_EVENTS_STORED if cpu.missed else 0)
        page = self._pack("Q" + long, cpu.page_time, commit) + cpu.records
        cpu.pages += (page + self._pack(long, cpu.missed)).ljust(PAGE_SIZE, b"\0")
        cpu.records.clear()
        cpu.missed = 0

    def lose(self, cpu: int, count: int) -> None:
        """The CPU's next event comes after a gap."""
        self._close_page(self._buffers[""][cpu])
        self._buffers[""][cpu].missed = count

    def add(
        self, name: str, cpu: int, time: int, tid: int, values: Sequence[Value], buffer: str = ""
    ) -> None:
        """A `__data_loc` field can only be an event's first."""
        number, layout = self._layouts[name]
        first, tail = values[0], b""
        if FORMATS[name][0].startswith("__data_loc") and isinstance(first, bytes):
            tail, values = first, (len(first) << 16 | layout.size, *values[1:])
        body = layout.pack(number, 0x01, 2, tid, *values) + tail
        body += bytes(-len(body) % 4)
        assert len(body) <= _MAX_SHORT_RECORD

        if buffer not in self._buffers:
            self._buffers[buffer] = [_Cpu() for _ in range(self._cpus)]
        own = self._buffers[buffer][cpu]
        if len(own.records) > PAGE_SIZE - 2 * _MAX_SHORT_RECORD:
            self._close_page(own)
        if not own.records:
            own.page_time = own.time = time
        high, delta = divmod(time - own.time, 1 << _DELTA_BITS)
        if high:
            own.records += self._record_header(_TIME_EXTEND, 0) + self._word.pack(high)
        own.records += self._record_header(len(body) // 4, delta) + body
        own.time = time

    def _sized(self, code: str, text: str) -> bytes:
        return self._pack(code, len(text)) + text.encode()

    def _format(self, name: str) -> str:
        text, offset = f"name: {name}\nID: {self._layouts[name][0]}\nformat:\n", 0
        for declaration in *COMMON, *FORMATS[name]:
            code = self._code(declaration)
            size = struct.calcsize(self._order + code)
            signed = int(code.islower() and declaration.split()[0] not in ("unsigned", "char"))
            text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n"
            text += "\n" if declaration == COMMON[-1] else ""
            offset += size
        return text + "\nprint fmt: " + _print_format(FORMATS[name]) + "\n"

    def _header(self) -> bytes:
        data_offset = 8 + self._long
        page = (
            "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
            f"\tfield: local_t commit;\toffset:8;\tsize:{self._long};\tsigned:1;\n"
            "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
            f"\tfield: char data;\toffset:{data_offset};\tsize:{PAGE_SIZE - data_offset};"
            "\tsigned:1;\n"
        )
        symbols = "".join(f"{at:x} t {name}\n" for at, name in sorted(self._symbols.items()))
        return b"".join(
            [
                b"\x17\x08Dtracing6\0" + self._pack("BBI", self._order == ">", self._long, 4096),
                b"header_page\0" + self._sized("Q", page) + b"header_event\0" + bytes(8),
                self._pack("II", 0, 1) + b"all\0" + self._pack("I", len(FORMATS)),
                *(self._sized("Q", self._format(name)) for name in FORMATS),
                self._sized("I", symbols) + bytes(4) + bytes(8) + self._pack("I", self._cpus),
            ]
        )

    def _flyrecord(self, cpus: Sequence[_Cpu], start: int) -> bytes:
        table = b"flyrecord\0"
        offset = first = start + len(table) + 16 * len(cpus)
        offset += -offset % PAGE_SIZE
        padding = bytes(offset - first)
        for cpu in cpus:
            self._close_page(cpu)
            table += self._pack("QQ", offset, len(cpu.pages))
            offset += len(cpu.pages)
        return b"".join([table, padding, *(cpu.pages for cpu in cpus)])

    def _options(self, offsets: Mapping[str, int]) -> bytes:
        options = b"options  \0"
        for name, offset in offsets.items():
            if name:
                options += self._pack("HIQ", _OPTION_BUFFER, 8 + len(name) + 1, offset)
                options += name.encode() + b"\0"
        return options + bytes(2)

    def as_bytes(self) -> bytes:
        header, offsets, parts = self._header(), dict.fromkeys(self._buffers, 0), []
        offset = len(header) + len(self._options(offsets))
        for name, cpus in self._buffers.items():
            offsets[name] = offset
            parts.append(self._flyrecord(cpus, offset))
            offset += len(parts[-1])
        return b"".join([header, self._options(offsets), *parts])


def _print_format(fields: Sequence[str]) -> str:
    """Each field as key=value, which gives `trace-cmd report` about the kernel's work to do."""
    keys, arguments = [], []
    for declaration in fields:
        kind, _, name = declaration.removesuffix("[16]").rpartition(" ")
        conversions = {"int": "%d", "s64": "%lld", "long": "%ld", "unsigned long": "%ld"}
        keys.append(f"{name}=" + {**conversions, "void *": "%p"}.get(kind, "%s"))
        getter = "__get_cpumask" if "cpumask_t" in kind else "__get_str"
        arguments.append(f"{getter}({name})" if "__data_loc" in kind else f"REC->{name}")
    return '"' + " ".join(keys) + '", ' + ", ".join(arguments)
