# SPDX-License-Identifier: GPL-2.0-only
"""Dependencies point one way: a row of docs/architecture.md uses only the rows above it."""

import ast
import re
import unittest
from collections import defaultdict
from pathlib import PurePosixPath

from schedlab.layout import PROJECT
from schedlab.sources import uses

REAL = ("src/cid/", "src/timer/", "src/tlb/")
ROWS = (
    ("src/env/",),
    REAL,
    ("src/model/",),
    ("src/invariants/", "src/api/", "include/"),
    ("sim/", "bench/"),
    ("src/tree/",),
    ("kernel/",),
    ("src/schedlab/",),
    ("test/",),
)
# The seam: headers that Linux has, and that the model supplies in its place.
FROM_THE_MODEL = {"tlb_internal.h", "linux/clocksource.h"}
# Each package may import the shared modules, and the packages before it.
PACKAGES = ("linux", "check", "sim", "kernel", "bench", "compare")
# Headers of one name are versions of one interface, of which a machine takes one.
ALTERNATIVES = re.compile(
    r"\w+_(hooks|fields)|layer|mmu(_types)?|clock_hw|flush_tlb_info|cid_invariants"
    r"|hrtimer_(queue|variant)"
)

FILES = [
    str(path.relative_to(PROJECT))
    for top in ("src", "include", "sim", "bench", "kernel", "test")
    for path in (PROJECT / top).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
]
HEADERS = [name for name in FILES if name.endswith(".h")]


def row(name):
    return next((at for at, folders in enumerate(ROWS) if name.startswith(folders)), None)


def upward_includes(name, text):
    """Those that only a lower row could supply."""
    for included in re.findall(r'^#\s*include [<"](.+)[>"]', text, re.MULTILINE):
        ending = "/" + re.sub(r"^(\.\./)+", "", included)
        place = re.compile(rf"(?<!/linux)(?<!/asm){re.escape(ending)}$")
        rows = [row(header) for header in HEADERS if place.search(f"/{header}")]
        is_seam = name.startswith(REAL) and included in FROM_THE_MODEL
        if rows and min(rows) > row(name) and not is_seam:
            yield included


def imported_packages(name, text):
    here = PurePosixPath(name).parts[1:-1]
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            start = here[: len(here) + 1 - node.level] if node.level else ()
            base = [*start, *(node.module.split(".") if node.module else ())]
            modules = [[*base, alias.name] for alias in node.names]
        else:
            names = node.names if isinstance(node, ast.Import) else []
            modules = [alias.name.split(".") for alias in names]
        yield from (m[1] for m in modules if m[0] == "schedlab" and m[1:2] and m[1] in PACKAGES)


def upward_imports(name, text):
    package = name.split("/")[2]
    allowed = PACKAGES[: PACKAGES.index(package) + 1] if package in PACKAGES else ()
    return [each for each in imported_packages(name, text) if each not in allowed]


def texts(pattern):
    return [(n, (PROJECT / n).read_text()) for n in FILES if re.fullmatch(pattern, n)]


class Layers(unittest.TestCase):
    maxDiff = None

    def test_everything_is_in_a_row(self):
        self.assertEqual([name for name in FILES if row(name) is None], ["src/Modules.cmake"])
        packages = {path.parent.name for path in PROJECT.glob("src/schedlab/*/__init__.py")}
        self.assertEqual(packages, set(PACKAGES))

    def test_the_real_folders_hold_what_linux_compiles(self):
        listed = (PROJECT / "kernel/patches/shared-files").read_text()
        real = [name for name in FILES if name.startswith(REAL)]
        self.assertCountEqual(real, re.findall(r"^src/\S+", listed, re.MULTILINE))

    def test_includes(self):
        found = [(n, i) for n, text in texts(r".*\.(c|h|cc)") for i in upward_includes(n, text)]
        self.assertEqual(found, [])

    def test_components(self):
        for name, _ in texts(r".*/uses\.txt"):
            for used in uses((PROJECT / name).parent):
                self.assertLessEqual(row(f"src/{used}/"), row(name), f"{name} uses {used}")

    def test_imports(self):
        sources = texts(r"src/schedlab/.*\.py")
        self.assertEqual([(n, i) for n, text in sources for i in upward_imports(n, text)], [])

    def test_nothing_uses_the_tests(self):
        path_in_test = re.compile(r"""(PROJECT|root) / f?"test\b|\}/test/""")
        sources = texts(r"(?!test/).*(\.py|\.cmake|CMakeLists\.txt)")
        self.assertEqual([name for name, text in sources if path_in_test.search(text)], [])

    def test_a_header_name_means_one_thing(self):
        places = defaultdict(list)
        for name in HEADERS:
            # Linux's own names, such as linux/sched.h, are as Linux has them.
            if not re.search("/(linux|asm)/", name):
                places[PurePosixPath(name).stem].append(name)
        twice = [p for stem, p in places.items() if p[1:] and not ALTERNATIVES.fullmatch(stem)]
        self.assertEqual(twice, [])

    def test_the_rules_can_fail(self):
        self.assertTrue(list(upward_includes("src/env/x.c", "#include <mm_cid.h>")))
        self.assertTrue(list(upward_includes("src/cid/x.c", '#include "../model/mm/mm_model.h"')))
        for line in "from ..bench import x", "from schedlab import bench", "import schedlab.bench":
            self.assertEqual(upward_imports("src/schedlab/kernel/x.py", line), ["bench"])
        self.assertEqual(upward_imports("src/schedlab/ui.py", "from .sim import x"), ["sim"])
