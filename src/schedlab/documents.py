# SPDX-License-Identifier: GPL-2.0-only
"""JSON: printing a result, and reading a saved one with errors that name the field."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .errors import BadInput

FORMAT_VERSION = 1
MAX_BYTES = 32 << 20

Json = dict[str, Any]
# Within these, no product or ratio of a few values leaves a float's range.
_SMALLEST, _LARGEST = 1e-30, 1e30


def as_text(document: Mapping[str, object]) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **document}, indent=2) + "\n"


def print_json(document: Mapping[str, object]) -> None:
    print(as_text(document), end="")


def _is_positive(value: Any) -> bool:
    return type(value) in (int, float) and _SMALLEST <= value <= _LARGEST


def _not_json(path: Path, error: json.JSONDecodeError) -> BadInput:
    text = error.doc.strip()
    if not text:
        return BadInput(f"{path}: the file is empty")
    hint = ""
    if not text.startswith(("{", "[")):
        hint = "Save the output of a command's --json, without its stderr."
    elif error.msg == "Extra data":
        hint = "A file holds one result. Save with >, not with >>."
    elif error.doc[error.pos :].strip().count("\n") == 0:
        hint = "The file may be cut short."
    return BadInput(f"{path}:{error.lineno}: not JSON: {error.msg}", hint)


class Fields:
    """A JSON object, and where it is from."""

    def __init__(self, where: str, document: Any) -> None:
        if not isinstance(document, dict):
            raise BadInput(f"{where}: expected a JSON object")
        self.where, self.document = where, document

    @staticmethod
    def read(path: Path) -> "Fields":
        """UTF-8, UTF-16 and UTF-32 all read alike, with a byte order mark or without."""
        from . import files  # only here, since it would slow the start of `sim`

        data = files.read_limited(path, MAX_BYTES)
        try:
            return Fields(str(path), json.loads(data))
        except json.JSONDecodeError as error:
            raise _not_json(path, error) from None
        except (ValueError, RecursionError):
            raise BadInput(f"{path}: not plain JSON text") from None

    def require_version(self, newest: int) -> None:
        version = self.number("format_version", 1, 2**31)
        if version > newest:
            raise BadInput(
                f"{self.where}: has format version {version}, "
                f"and this schedlab reads up to {newest}",
                "Use the newer schedlab that wrote it.",
            )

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

    def positive(self, key: str) -> float:
        if not _is_positive(self.document.get(key)):
            raise self.wrong(key, "a number above 0")
        return float(self.document[key])

    def object(self, key: str) -> "Fields":
        return Fields(f"{self.where}: {key}", self._get(key, dict, "an object"))

    def items(self, key: str) -> list[Any]:
        return list(self._get(key, list, "a list"))

    def names(self, key: str) -> tuple[str, ...]:
        if not all(isinstance(name, str) and name.isprintable() for name in self.items(key)):
            raise self.wrong(key, "a list of names")
        return tuple(self.items(key))

    def texts(self, key: str) -> list[str]:
        if not all(isinstance(each, str) for each in self.items(key)):
            raise self.wrong(key, "a list of strings")
        return self.items(key)

    def objects(self, key: str) -> list["Fields"]:
        return [Fields(f"{self.where}: {key}[{i}]", each) for i, each in enumerate(self.items(key))]
