# SPDX-License-Identifier: GPL-2.0-only
"""Translates litmus tests, in the C dialect of the kernel's memory model, into scenarios."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import searching

PRIMITIVES = {
    *("READ_ONCE", "WRITE_ONCE", "smp_load_acquire", "smp_store_release", "xchg", "cmpxchg"),
    *("smp_mb", "smp_rmb", "smp_wmb", "smp_mb__after_spinlock", "smp_mb__after_atomic"),
    *("atomic_read", "atomic_set", "atomic_inc", "atomic_inc_return", "atomic_add_unless"),
    *("rcu_read_lock", "rcu_read_unlock", "rcu_dereference", "rcu_assign_pointer"),
    *("spin_lock", "spin_unlock"),
}

# The low bits of an outcome. Above them are the final value of each register and variable.
EXISTS, PASSES_FILTER = 1, 2


@dataclass(frozen=True)
class Thread:
    parameters: dict[str, str]  # the type of each
    body: str

    @property
    def registers(self):
        return re.findall(r"\bint\s+\**(\w+)\s*[;=]", self.body)


@dataclass(frozen=True)
class Test:
    name: str
    result: str
    initial: dict[str, str]
    threads: list[Thread]
    filter: str
    exists: str

    @property
    def missing_primitives(self):
        bodies = "".join(thread.body for thread in self.threads)
        return set(re.findall(r"(\w+)\s*\(", bodies)) - PRIMITIVES - {"if"}


def _thread(parameters, body):
    declarations = re.findall(r"(\w+\s*\*+)\s*(\w+)", parameters)
    return Thread({name: kind for kind, name in declarations}, body)


def parse(text):
    name, result = re.match(r"C (\S+)", text)[1], re.search(r"Result: (\w+)", text)[1]
    text = re.sub(r"\(\*\s.*?\*\)|//[^\n]*", "", text, flags=re.DOTALL)
    initial = re.search(r"\{(.*?)\}", text, re.DOTALL)[1]
    threads = re.findall(r"^P\d+\((.*?)\)\s*\{(.*?)^\}", text, re.DOTALL | re.MULTILINE)
    only = re.search(r"^filter(.*)", text, re.MULTILINE)
    return Test(
        name,
        result,
        dict(re.findall(r"(\w+)\s*=\s*(?:ATOMIC_INIT\()?(\w+)", initial)),
        [_thread(*thread) for thread in threads],
        only[1] if only else "1",
        text.rpartition("\nexists")[2],
    )


def _translate(test, prefix):
    types = {name: kind for thread in test.threads for name, kind in thread.parameters.items()}
    variables = sorted({*types, *(v for v in test.initial.values() if not v.isdigit())})
    locks = [name for name in variables if types.get(name, "").startswith("spinlock_t")]
    registers = [f"{n}:{r}" for n, thread in enumerate(test.threads) for r in thread.registers]
    places = {name: f"registers[{n}]" for n, name in enumerate(registers)}
    places |= {v: f"variables[{n}].value" for n, v in enumerate(variables) if v not in locks}

    def value(word):
        return word if word.isdigit() else f"ADDRESS({variables.index(word)})"

    def condition(text):
        text = re.sub(r"([\w:]+)=(\w+)", lambda m: f"({places[m[1]]} == {value(m[2])})", text)
        return text.replace("/\\", "&&").replace("\\/", "||").replace("~", "!")

    lines = []
    for n, thread in enumerate(test.threads):
        lines += [
            f"static void {prefix}_{n}(void) {{",
            *(f"{kind}{name} = (void *){value(name)};" for name, kind in thread.parameters.items()),
            re.sub(r"(\bint\s+\**\w+)\s*;", r"\1 = 0;", thread.body),
            *(
                f"keep_register({registers.index(f'{n}:{r}')}, (long){r});"
                for r in thread.registers
            ),
            "}",
        ]
    threads = ", ".join(f"{prefix}_{n}" for n in range(len(test.threads)))
    return [
        *lines,
        f"static void {prefix}_prepare(void) {{",
        *(f"{places[name]} = {value(word)};" for name, word in test.initial.items()),
        *(f"raw_spin_lock_init(&variables[{variables.index(name)}].lock);" for name in locks),
        "}",
        f"static u64 {prefix}_outcome(void) {{ u64 all = 0;",
        *(f"all = append(all, {place});" for place in places.values()),
        f"return all << 2 | ({condition(test.filter)}) * {PASSES_FILTER}",
        f"| ({condition(test.exists)}) * {EXISTS}; }}",
        f"static const struct check_subsystem {prefix}_rules = {{",
        f"THREAD_RULES, .outcome = {prefix}_outcome }};",
        f'THREADS({prefix}, "{test.name}", &{prefix}_rules, {prefix}_prepare(), {threads});',
    ]


def scenarios(tests):
    """One program for all of `tests`, and its scenarios by name."""
    lines = [line for n, test in enumerate(tests) for line in _translate(test, f"test{n}")]
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("threads.h", "threads.c", "../litmus.h"):
            shutil.copy(searching.TINY / name, scratch)
        (Path(scratch) / "tests.c").write_text("\n".join(['#include "litmus.h"', *lines, ""]))
        return searching.scenarios(Path(scratch))


def result(outcomes):
    """In the words of a Result: line, where DEADLOCK means that the filter lets nothing pass."""
    seen = {bool(outcome & EXISTS) for outcome in outcomes if outcome & PASSES_FILTER}
    if len(seen) == 1:
        return "Always" if True in seen else "Never"
    return "Sometimes" if seen else "DEADLOCK"
