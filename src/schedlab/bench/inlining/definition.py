# SPDX-License-Identifier: GPL-2.0-only
"""Finds a function in a Linux tree, and rewrites what its source says about inlining it."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from schedlab import files
from schedlab.c_tokens import Token, tokenize
from schedlab.errors import BadInput
from schedlab.linux.tree import Linux

from .variants import Arm

# Searched first, as the rest of a tree is twenty times as large.
_CORE = ("kernel", "lib", "mm", "arch/x86", "include")
_NOT_THE_KERNEL = ("arch", "Documentation", "rust", "samples", "scripts", "tools", "usr")
_HOT_FILES = ("kernel/sched/core.c", "kernel/time/hrtimer.c", "arch/x86/mm/tlb.c", "kernel/smp.c")
_MOST_USERS = 4
_FORCING = ("__always_inline", "noinline", "noinline_for_stack", "__noinline")
_INLINE = ("inline", "__inline", "__inline__")
_WORDS = {Arm.OUT_OF_LINE: "noinline __maybe_unused", Arm.ALWAYS: "__always_inline"}


@dataclass(frozen=True)
class _Head:
    specifiers: list[Token]
    brace: Token | None  # which a mere declaration lacks

    def has(self, *words: str) -> bool:
        return any(token.text in words for token in self.specifiers)


def _after_parameters(tokens: Sequence[Token], start: int) -> Token:
    """Past annotations such as __releases(lock) too."""
    depth = 0
    for token in tokens[start:]:
        depth += (token.text == "(") - (token.text == ")")
        if not depth and token.text != ")" and not token.text.isidentifier():
            return token
    return tokens[-1]


def _heads(text: str, name: str) -> Iterator[_Head]:
    """In Linux's style, only what is outside a function begins in the first column."""
    tokens = tokenize(text)
    for at, token in enumerate(tokens):
        if token.text != name or tokens[at + 1].text != "(":
            continue
        first = at
        while first and (tokens[first - 1].text.isidentifier() or tokens[first - 1].text == "*"):
            first -= 1
        # The run of words may begin in mid-line, after an attribute with arguments.
        line_start = text.rfind("\n", 0, tokens[first].start) + 1
        end = _after_parameters(tokens, at + 1)
        if first < at and not text[line_start].isspace() and end.text in ("{", ";"):
            while first and tokens[first - 1].start >= line_start:
                first -= 1
            yield _Head(tokens[first:at], end if end.text == "{" else None)


def _text(linux: Linux, path: str) -> str:
    content = linux.read(path)
    return os.fsdecode(content.data) if content else ""


def _mentioning(linux: Linux, name: str, folders: Sequence[str]) -> list[str]:
    command = ["grep", "-rlwFZs", "--include=*.[ch]", "-e", name, "--", *folders]
    env = os.environ | {"LC_ALL": "C"}
    done = subprocess.run(command, cwd=linux.root, env=env, capture_output=True, check=False)
    found = {*filter(None, os.fsdecode(done.stdout).split("\0"))}
    changed = (path for path in linux.overlay if path.startswith(tuple(f"{f}/" for f in folders)))
    found |= {path for path in changed if path.endswith((".c", ".h"))}
    return sorted(path for path in found if re.search(rf"\b{name}\b", _text(linux, path)))


def _compiled_as(linux: Linux, path: str) -> str:
    """Some C files are only included by a neighbour."""
    file = PurePosixPath(path)
    neighbours = (str(file.with_name(p.name)) for p in (linux.root / file.parent).glob("*.c"))
    return next((each for each in neighbours if linux.has(each, f'include "{file.name}"')), path)


@dataclass(frozen=True)
class Definition:
    name: str
    texts: dict[str, str]  # of the files that define it: a tree may have one for each configuration
    users: list[str]  # C files whose objects show what inlining it does

    @staticmethod
    def find(linux: Linux, name: str) -> "Definition":
        if not (name.isascii() and name.isidentifier()):
            raise BadInput(f"--function '{name}' is not the name of a C function")
        others = {path.name for path in linux.root.glob("[!.]*/")} - {*_CORE, *_NOT_THE_KERNEL}
        for folders in filter(None, (_CORE, sorted(others))):
            paths = _mentioning(linux, name, folders)
            texts = {path: _text(linux, path) for path in paths}
            if found := {p: t for p, t in texts.items() if any(h.brace for h in _heads(t, name))}:
                paths.sort(key=lambda p: (p not in found, p not in _HOT_FILES, p[:7] != "kernel/"))
                direct = [path for path in paths if path.endswith(".c")][:_MOST_USERS]
                users = dict.fromkeys(_compiled_as(linux, path) for path in direct or _HOT_FILES)
                return Definition(name, found, list(users))
        hint = "A macro, or a function that a macro defines, cannot be built in three ways."
        raise BadInput(f"Linux {linux.version} for x86-64 defines no function {name}", hint)

    def _edited(self, edits: dict[str, list[tuple[int, int, str]]]) -> files.Overlay:
        overlay: dict[str, files.Content | None] = {}
        for path, spans in edits.items():
            text = self.texts[path]
            for start, end, new in sorted(spans, reverse=True):
                text = text[:start] + new + text[end:]
            overlay[path] = files.Content(os.fsencode(text))
        return overlay

    def _spans(self, text: str, arm: Arm) -> Iterator[tuple[int, int, str]]:
        for head in _heads(text, self.name):
            if not (head.brace or head.has("static", *_INLINE, *_FORCING)):
                continue
            for token in head.specifiers:
                if arm is Arm.CHOICE and token.text in _FORCING:
                    yield token.start, token.end, "inline" * (token.text == "__always_inline")
                elif arm is not Arm.CHOICE and token.text in (*_FORCING, *_INLINE):
                    yield token.start, token.end, ""
            if arm is not Arm.CHOICE:
                start = head.specifiers[0].start
                yield start, start, f"{_WORDS[arm]} "

    def built(self, arm: Arm) -> files.Overlay:
        """For Arm.CHOICE, a word that forces the compiler is taken away, and a hint stays."""
        return self._edited({p: list(self._spans(text, arm)) for p, text in self.texts.items()})

    def counting(self) -> files.Overlay:
        """Each call adds to a variable of the benchmark program."""
        count = " { extern unsigned long bench_calls; bench_calls++; }"
        return self._edited(
            {
                path: [
                    (h.brace.end, h.brace.end, count) for h in _heads(text, self.name) if h.brace
                ]
                for path, text in self.texts.items()
            }
        )
