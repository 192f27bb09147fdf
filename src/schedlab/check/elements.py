# SPDX-License-Identifier: GPL-2.0-only
"""The one index that the compilers' bounds checks let through: `&array[n]` of n elements.

C allows that pointer, but with an index that is worked out it is nearly always about to be used.
READ_ONCE() and its like take an address too. So the compiler gets a copy of the source in which
those indexes go through layer_element(). Lines stay where they are.
"""

import codecs
import re
from dataclasses import replace
from pathlib import Path

from schedlab import cache
from schedlab.building import Group
from schedlab.sources import Tree

_ELEMENT = re.compile(
    rb"(&\(?|\b(?:(?:READ|WRITE)_ONCE|_*(?:this|raw)_cpu_\w+|per_cpu)\()"
    rb"([A-Za-z_]\w*(?:\([^()\"\n]*\))?(?:(?:->|\.)\w+)*)"
    # A constant's name has no small letter. The compilers check an element whose member is taken.
    rb"\[(?=[^\]\n]*[a-z])([^\[\]\"#,\n]+)\](?![.\[])"
)


def checked(text: bytes) -> bytes:
    return _ELEMENT.sub(rb"\1\2[layer_element(\2, \3)]", text)


def checked_groups(tree: Tree, group: Group) -> list[Group]:
    """The same sources in the same order, for a tree that is compiled where it stands."""

    def alone(source: Path) -> Group:
        text = source.read_bytes().removeprefix(codecs.BOM_UTF8)
        if (new := checked(text)) == text:
            return replace(group, sources=[source])
        new = f'#line 1 "{tree.relative(source)}"\n'.encode() + new

        def write(path: Path) -> None:
            path.write_bytes(new)

        flags = [*group.flags, "-iquote", tree.relative(source.parent)]
        return replace(group, sources=[cache.cached([new], ".c", write)], flags=flags)

    return list(map(alone, group.sources))
