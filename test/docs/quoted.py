# SPDX-License-Identifier: GPL-2.0-only
"""Finds the shell commands that a page of Markdown, or a command's help, quotes."""

import itertools
import re
import shlex
from dataclasses import dataclass

LAUNCHERS = ("./run", "schedlab")
_PLACEHOLDER = re.compile(r"[A-Z]+(\.\w+|\.\.\.)?|\[.*|.*\]|\.\.\.")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    stdout: str | None = None  # the file after >
    in_prose: bool = False

    def __str__(self):
        return " ".join(self.words)

    @property
    def is_synopsis(self):
        return any(_PLACEHOLDER.fullmatch(word) and word != "HEAD" for word in self.words)


def _unwrapped(words):
    """Without what runs it: sudo, the environment, or GNU parallel with its first value."""
    if ":::" in words:
        end = words.index(":::")
        words = [word.replace("{}", words[end + 1]) for word in words[:end]]
    start = next((i for i, word in enumerate(words) if word in LAUNCHERS), 0)
    wrapped = words and (words[0] in ("sudo", "parallel", "time", "taskset") or "=" in words[0])
    return words[start:] if wrapped else words


def in_shell(line, in_prose=False):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for between, group in itertools.groupby(lexer, lambda word: word in ("&&", "||", "|", ";")):
        words = list(group)
        command = list(itertools.takewhile(lambda word: word[:1] not in "<>", words))
        stdout = words[words.index(">") + 1] if ">" in words else None
        if command and not between:
            yield Command(tuple(_unwrapped(command)), stdout, in_prose)


def _in_block(language, body):
    lines = body.replace("\\\n", " ").splitlines()
    if any(line.startswith("$ ") for line in lines):
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    elif language not in ("sh", "bash"):
        lines = [
            line
            for line in lines
            if re.match(r"\s*(sudo |parallel |\./run|schedlab |cmake )", line)
        ]
    for line in lines:
        yield from in_shell(line)


def in_markdown(text):
    """In order: those of fenced blocks, indented blocks and code spans."""
    pieces = r"^ *```(\w*)\n([\s\S]*?)^ *```$|(?<=\n\n)((?: {4}.*\n)+)|`([^`]+)`"
    for language, fenced, indented, span in re.findall(pieces, text, re.MULTILINE):
        if not span:
            yield from _in_block(language, fenced or indented)
        elif re.match(r"(sudo )?(\./run|schedlab)(\s|$)", span):
            yield from in_shell(span.replace("\\|", "/"), in_prose=True)


def names_to_add(text):
    """What the page's C code has the reader add to the sources, such as a scenario."""
    return set(re.findall(r'\.name = "(.*?)"', text))


def in_help(text):
    """An example may have a remark after it, beyond a gap."""
    for paragraph in re.findall(r"^examples?:(.*(?:\n.+)*)", text, re.IGNORECASE | re.MULTILINE):
        for line in paragraph.splitlines():
            yield from in_shell(line.strip().partition("  ")[0])
