# SPDX-License-Identifier: GPL-2.0-only
"""The outline of a C file: its functions, statements and operands, and where each takes a probe.

A probe in the source says exactly what ran, whichever compiler folds, merges or inlines it. The
file is read as it stands, so macros are known by their shape and by Linux's names. A probe never
changes what the code does: where the shape misleads, the result does not compile.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from schedlab.c_tokens import Token, UnreadableError

_CLOSING = {"(": ")", "[": "]", "{": "}"}
_JUMPS = ("return", "break", "continue", "goto")
_PART_OF_A_TYPE = re.compile(r"_*(?:typeof|attribute|aligned|Alignas|Atomic)\w*")
# A part of one of these need not run: it asserts something, or the compiler works it out.
_OPAQUE_CALL = re.compile(
    r"\w*(?:WARN|BUG|assert|debug_check)\w*|sizeof|_*typeof_*|__builtin_(?!expect)\w+"
)
# These match tokens joined by spaces.
_ASSERTION = re.compile(r"(?:unlikely \( )?\w*WARN\w* \(")
_BARE_DECLARATION = re.compile(rf"(?!(?:{'|'.join(_JUMPS)}) )\w+ [\w*][\w *,\[\]]* ;")
_TYPE_HEAD = re.compile(
    rf"\b(?:struct|union|enum)(?: {_PART_OF_A_TYPE.pattern} \([^;]*\))?(?: \w+)*$"
)
_CONSTANT = ("static", "enum", "typedef", "extern")
# What ends the operand after each operator that may skip it.
_OPERAND_ENDS = {
    "&&": ("&&", "||", "?", ":", ",", ";"),
    "||": ("||", "?", ":", ",", ";"),
    "?": (":",),
    ":": (":", ",", ";"),
}


@dataclass(frozen=True, order=True)
class Insertion:
    offset: int
    rank: int  # at one offset, what closes comes before what opens
    text: str  # PROBE stands for the probe, an expression


# What to insert for one probe. An empty site is a place that cannot take one.
Site = tuple[Insertion, ...]


@dataclass
class Node:
    kind: str
    tokens: list[Token]  # its own, without its body's
    site: Site | None = None  # runs when it does; None if it has nothing to run
    gap: Site | None = None  # runs when a statement just before it would
    parts: list["Node"] = field(default_factory=list)  # may be skipped although it runs
    body: list["Node"] = field(default_factory=list)  # its last node is an "end"

    @cached_property
    def text(self) -> str:
        return "" if self.kind == "end" else _joined(self.tokens)

    @cached_property
    def whole_text(self) -> str:
        return f"{self.text}{{{''.join(each.whole_text for each in self.body)}}}"

    @property
    def is_assertion(self) -> bool:
        """`if (WARN_ON(...))` and a jump, which no search can take and still pass."""
        texts = [token.text for token in self.tokens]
        if self.kind != "if" or len(self.body) != 2 or self.body[0].tokens[0].text not in _JUMPS:
            return False
        condition = texts[texts.index("(") + 1 : -1]
        if not _ASSERTION.match(" ".join(condition)):
            return False
        depths = itertools.accumulate((text == "(") - (text == ")") for text in condition[1:])
        return list(depths).index(0) == len(condition) - 2

    def walk(self) -> Iterator["Node"]:
        """All that must run if this is new."""
        yield self
        for each in self.parts + ([] if self.is_assertion else self.body):
            yield from each.walk()


def _joined(tokens: list[Token]) -> str:
    return " ".join(token.text for token in tokens)


def _pieces(tokens: list[Token], site: Site | None) -> list[Node]:
    """An #if in the middle of a statement or a declaration leaves a piece of it out."""
    pieces = [list(run) for _, run in itertools.groupby(tokens, key=lambda token: token.branch)]
    return [Node("piece", piece, site) for piece in pieces if piece[0].branch != tokens[0].branch]


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.at = tokens, 0
        # The depth of an #if whose branches each hold a body for the one header before it.
        self.shared_header: int | None = None

    def text(self, index: int) -> str:
        if index >= len(self.tokens) - 1:
            raise UnreadableError
        return self.tokens[index].text

    def after(self, index: int) -> int:
        """The index after this token, or after the bracket that closes it."""
        closing = _CLOSING.get(self.text(index))
        index += 1
        while closing and self.text(index) != closing:
            if self.text(index) in _CLOSING.values():
                raise UnreadableError
            index = self.after(index)
        return index + 1 if closing else index

    def past_directives(self, index: int) -> int:
        while self.tokens[index].is_directive:
            index += 1
        return index

    def take(self, end: int) -> list[Token]:
        start, self.at = self.at, end
        return self.tokens[start:end]

    def directives(self) -> list[Node]:
        return [Node("directive", [token]) for token in self.take(self.past_directives(self.at))]

    def site_here(self, text: str = "PROBE; ") -> Site:
        token = self.tokens[self.at]
        if self.shared_header is not None and len(token.before.conditions) >= self.shared_header:
            return ()
        self.shared_header = None
        own_line = f"\n#line {token.line}\n" if token.is_directive else ""
        return (Insertion(token.start, 1, text + own_line),)

    def operand_end(self, index: int, ends: tuple[str, ...]) -> int:
        while self.text(index) not in (*ends, *_CLOSING.values()):
            if self.text(index) == "?":
                index = self.operand_end(index + 1, (":",))
            index = self.after(index)
        return index

    def operand(self, operator: int) -> Iterator[Node]:
        end = self.operand_end(operator + 1, _OPERAND_ENDS[self.text(operator)])
        tokens = self.tokens[operator:end]
        if len(tokens) > 1 and not any(token.is_directive for token in tokens):
            site = Insertion(tokens[1].start, 2, "(PROBE, "), Insertion(tokens[-1].end, 0, ")")
            yield Node("operand", tokens, site)
        if self.text(operator) == "?":
            yield from self.operand(end)

    def parts(self, start: int, end: int) -> Iterator[Node]:
        """The operands that may be skipped, and the statements inside an expression."""
        index = start
        while index < end:
            text, previous = self.text(index), self.tokens[index - 1].text
            if text == "(" and _OPAQUE_CALL.fullmatch(previous):
                index = self.after(index)
                continue
            if (previous, text) == ("(", "{"):
                inner = _Parser(self.tokens)
                inner.at = index
                yield from (each for node in inner.block()[:-1] for each in node.walk())
                index = inner.at
                continue
            # After an operator, && takes the address of a label.
            if text in ("&&", "||", "?") and re.search(r"[\w)\]'\"]$|\+\+|--", previous):
                yield from self.operand(index)
            index += 1

    def node(self, kind: str, end: int, site: Site | None) -> Node:
        parts = [] if self.text(self.at) in _CONSTANT else list(self.parts(self.at, end))
        tokens = self.take(end)
        return Node(kind, tokens, site, site, parts + _pieces(tokens, site))

    def header_end(self) -> int | None:
        """Of `if (...)`, a loop, a switch, or a macro that a statement follows."""
        name = self.text(self.at)
        if not name.isidentifier() or self.text(self.at + 1) != "(" or name == "return":
            return None
        end = self.after(self.at + 1)
        if name in ("if", "for", "while", "switch") or "for_each" in name:
            return end
        first = self.text(self.past_directives(end))
        has_body = first in ("{", "*") or first.isidentifier()
        return end if has_body and not _PART_OF_A_TYPE.fullmatch(name) else None

    def body(self, header: Node) -> Node:
        leading = self.directives()
        depth = len(self.tokens[self.at].branch.conditions)
        if self.text(self.at) == "{":
            nodes = self.block()
        else:
            # Braces would hide a macro's second statement, which escapes the header.
            nodes = self.statement(self.site_here("if (PROBE, 0) {} else "))
            if nodes[0].kind == "label":
                raise UnreadableError
            nodes.append(Node("end", [self.tokens[self.at - 1]], None, nodes[0].gap))
        if leading and depth > len(header.tokens[0].branch.conditions):
            self.shared_header = depth
        header.body = leading + nodes
        return header

    def condition(self, kind: str, keywords: int) -> Node:
        """The probe goes inside the parentheses, where no statement can come before them."""
        opening = self.at + keywords
        site = (Insertion(self.tokens[opening].end, 1, "PROBE, "),)
        return self.node(kind, self.after(opening), site)

    def if_chain(self, first: Node) -> list[Node]:
        chain = [self.body(first)]
        while self.tokens[self.past_directives(self.at)].text == "else":
            chain += self.directives()
            if self.text(self.at + 1) != "if":
                chain.append(self.body(Node("else", self.take(self.at + 1), None, first.site)))
                break
            chain.append(self.body(self.condition("if", 2)))
        return chain

    def label(self, site: Site) -> Node:
        tokens = self.take(self.operand_end(self.at, (":",)) + 1)
        # It runs when it is jumped to, and not when the code above falls through.
        jump = Insertion(tokens[0].start, 2, "if (0) { "), Insertion(tokens[-1].end, 0, " PROBE; }")
        return Node("label", tokens, jump, site)

    def statement(self, site: Site) -> list[Node]:
        first = self.text(self.at)
        if first == "{":
            return [self.body(Node("block", [self.tokens[self.at]], None, site))]
        if first == "do":
            loop = self.body(Node("do", self.take(self.at + 1), site, site))
            nodes = [loop, *self.directives(), self.condition("while", 1)]
            self.at += 1
            return nodes
        if first == "case" or (first.isidentifier() and self.text(self.at + 1) == ":"):
            return [self.label(site)]
        if end := self.header_end():
            header = self.node("if" if first == "if" else "header", end, site)
            return self.if_chain(header) if first == "if" else [self.body(header)]

        end = self.at
        while self.text(end) not in (";", "}"):
            end = self.after(end)
        node = self.node("statement", end + (self.text(end) == ";"), site)
        if first in (";", *_CONSTANT) or _BARE_DECLARATION.fullmatch(node.text):
            node.site = None
        return [node]

    def block(self) -> list[Node]:
        self.at += 1
        nodes: list[Node] = []
        while self.text(self.at) != "}":
            site, token = self.site_here(), self.tokens[self.at]
            if token.is_directive:
                nodes.append(Node("directive", self.take(self.at + 1), None, site))
            else:
                nodes += self.statement(site)
        gap = self.site_here()
        nodes.append(Node("end", self.take(self.at + 1), None, gap))

        for previous, node in itertools.pairwise(nodes):
            if previous.tokens[0].text in _JUMPS:
                node.gap = previous.site
        for node, follower in itertools.pairwise(nodes):
            # These take code away, or bring it in. Nothing runs above a switch's first case.
            if node.text.startswith(("# if", "# include")) and follower.kind != "label":
                node.site = node.gap
        return nodes

    def file(self) -> list[Node]:
        """A declaration is cut into its members, so that a change is named by its line."""
        nodes: list[Node] = []
        has_value = False
        while True:
            nodes += self.directives()
            if self.at == len(self.tokens) - 1:
                return [*nodes, Node("end", self.take(self.at + 1))]
            if self.text(self.at) in ("if", "for", "while", *_JUMPS):
                raise UnreadableError  # This is a part of another file's function.
            end = self.at
            while self.tokens[end].text not in (";", ",", "{", "}", ""):
                has_value |= self.text(end) == "="
                end = self.after(end)
            closer = self.tokens[end].text
            head = _joined([each for each in self.tokens[self.at : end] if not each.is_directive])
            if closer == "{" and "(" in head and not has_value and not _TYPE_HEAD.search(head):
                entry = (Insertion(self.tokens[end].end, 0, " PROBE;"),)
                tokens = self.take(end)
                parts = _pieces(tokens, entry)
                nodes.append(Node("function", tokens, entry, None, parts, self.block()))
            else:
                tokens = self.take(end + bool(closer))
                nodes.append(Node("declaration", tokens, parts=_pieces(tokens, None)))
                has_value &= closer != ";"


def outline(tokens: list[Token]) -> list[Node]:
    try:
        return _Parser(tokens).file()
    except RecursionError:
        raise UnreadableError from None
