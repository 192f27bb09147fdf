# SPDX-License-Identifier: GPL-2.0-only
"""The tokens of a C file that is not preprocessed. Comments and white space leave no trace."""

import re
from dataclasses import dataclass

_LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_BLANK_OR_LITERAL = re.compile(rf"/\*.*?\*/|//(?:\\\r?\n|[^\n])*|\\\r?\n|({_LITERAL})", re.S)
_WORD = re.compile(rf"{_LITERAL}|\w+|<<=?|>>=?|->|\+\+|--|&&|\|\||##|[-+*/%&|^<>=!]=|\S")
_TOKEN = re.compile(rf"^[ \t]*(#[^\n]*)|{_WORD.pattern}", re.M)
_FUNCTION_MACRO = re.compile(r"#\s*define\s+\w+\(")


class UnreadableError(Exception):
    """Only the preprocessor could tell what the file's structure is."""


@dataclass(frozen=True)
class Branch:
    """Of an #if."""

    start: int
    conditions: tuple[str, ...]  # its own, after those around it


WHOLE_FILE = Branch(0, ())


@dataclass(frozen=True)
class Token:
    text: str  # a whole directive is one token
    start: int
    end: int
    line: int
    branch: Branch
    before: Branch  # for #elif, #else and #endif, the branch that ends here

    @property
    def is_directive(self) -> bool:
        return self.text.startswith("#")

    @property
    def is_conditional(self) -> bool:
        return self.text.startswith(("# if", "# el", "# endif"))


def _directive(text: str) -> str:
    """In one place white space matters: it tells a macro's parameters from its value."""
    return " ".join(_WORD.findall(text)) + (" /* () */" if _FUNCTION_MACRO.match(text) else "")


def tokenize(source: str) -> list[Token]:
    """The last token is empty, and stands for the end of the file."""
    code = _BLANK_OR_LITERAL.sub(lambda found: found[1] or " " * len(found[0]), source)
    branches, tokens = [WHOLE_FILE], []
    line, counted = 1, 0
    for found in _TOKEN.finditer(code):
        line, counted = line + source.count("\n", counted, found.start()), found.start()
        text = _directive(found[1]) if found[1] else found[0]
        before = branches[-1]
        if text.startswith(("# el", "# endif")) and len(branches) > 1:
            branches.pop()
        tokens.append(Token(text, found.start(), found.end(), line, branches[-1], before))
        if text.startswith(("# if", "# el")):
            earlier = before.conditions[-1:] if text.startswith("# el") else ()
            conditions = (*branches[-1].conditions, " ".join([*earlier, text]))
            branches.append(Branch(found.end(), conditions))
        elif text.startswith("# define ") and before.conditions[-1:] == (f"# ifndef {text[9:]}",):
            # An include guard holds the first time, whatever its name.
            branches[-1] = Branch(before.start, before.conditions[:-1])
    return [*tokens, Token("", len(source), len(source), line, WHOLE_FILE, WHOLE_FILE)]
